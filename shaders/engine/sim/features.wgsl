// Switches for the parts of the tick kernel that only some emitters need. A driver's compile time follows the size of
// the code, so `TickShader::specialized` makes each function return false where its part is not needed. It also removes
// each branch that such a call alone is the condition of.
#define_import_path emberscope::engine::features

fn spawns_children() -> bool {
    return true;
}

fn raises_events() -> bool {
    return true;
}

fn has_strip_lanes() -> bool {
    return true;
}

fn has_loops() -> bool {
    return true;
}

fn can_leap() -> bool {
    return true;
}

fn finishes_small_pools() -> bool {
    return true;
}
