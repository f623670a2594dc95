// The entry point of the tick kernel, in which each thread spawns or updates one particle. This text is appended to the
// author's module and to the declarations that the cook generates, so every name in it is either reserved or a full
// path.

var<private> forgeax_vfx_turns: u32;
var<private> forgeax_vfx_heaviest_loop: u32;

// Spawns or loads this thread's particle, updates it and stores it. Returns whether the particle has died.
fn forgeax_vfx_advance() -> bool {
    var forgeax_vfx_p: forgeax_vfx::prelude::VfxParticle;
    var forgeax_vfx_c: forgeax_vfx_Custom;
    forgeax_vfx_start(&forgeax_vfx_p, &forgeax_vfx_c);
#ifdef FORGEAX_VFX_GPU_EVENTS
    emberscope::engine::outbox::clear();
#endif
    var forgeax_vfx_is_born = !emberscope::engine::tick::is_newborn();
    if forgeax_vfx_is_born {
        emberscope::engine::tick::find_survivor();
        forgeax_vfx_load(&forgeax_vfx_p, &forgeax_vfx_c);
    }

    // Each turn is one tick, so there is only one outside a leap.
    var forgeax_vfx_has_died = false;
    loop {
        emberscope::engine::tick::begin_tick();
        forgeax_vfx_read_parameters(&forgeax_vfx_p, &forgeax_vfx_c);
#ifdef FORGEAX_VFX_CAMERA
        forgeax_vfx::data::camera::set_camera(emberscope::engine::tick::camera_matrix());
#endif
#ifdef FORGEAX_VFX_FORCES
        emberscope::engine::frames::set_force_frame(emberscope::engine::tick::force_scale(), emberscope::engine::tick::emitter_from_acceleration());
#endif
        if !forgeax_vfx_is_born && emberscope::engine::tick::is_due() {
            forgeax_vfx_spawn(&forgeax_vfx_p, &forgeax_vfx_c);
            forgeax_vfx_is_born = true;
        }
        if forgeax_vfx_is_born && !emberscope::engine::tick::only_spawns() {
            forgeax_vfx_has_died = forgeax_vfx_update(&forgeax_vfx_p, &forgeax_vfx_c);
        }
        if forgeax_vfx_has_died || !emberscope::engine::tick::next_tick() {
            break;
        }
    }
    // Dead particles are stored too, because the events that they have just raised read their fields.
    forgeax_vfx_store(&forgeax_vfx_p, &forgeax_vfx_c);
    emberscope::engine::tick::count_particle(forgeax_vfx_p.age, forgeax_vfx_has_died);
    return forgeax_vfx_has_died;
}

fn forgeax_vfx_spawn(forgeax_vfx_p: ptr<function, forgeax_vfx::prelude::VfxParticle>, forgeax_vfx_c: ptr<function, forgeax_vfx_Custom>) {
    // The fields have these values already. Setting them again lets the compiler use their registers for the hook.
    *forgeax_vfx_p = forgeax_vfx::prelude::VfxParticle();
    *forgeax_vfx_c = forgeax_vfx_Custom();
    forgeax_vfx_start(forgeax_vfx_p, forgeax_vfx_c);
    (*forgeax_vfx_p).id = emberscope::engine::tick::init_spawn();
    (*forgeax_vfx_p).material_random = emberscope::engine::tick::material_random((*forgeax_vfx_p).id);
    vfx_spawn(
        emberscope::engine::tick::spawn_context((*forgeax_vfx_p).id),
        forgeax_vfx_p,
#ifdef FORGEAX_VFX_CUSTOM
        forgeax_vfx_c,
#endif
    );
    (*forgeax_vfx_p).position = emberscope::engine::tick::birth_position((*forgeax_vfx_p).position);
}

// Runs the update hook and the custom stages. Returns whether the particle has died.
fn forgeax_vfx_update(forgeax_vfx_p: ptr<function, forgeax_vfx::prelude::VfxParticle>, forgeax_vfx_c: ptr<function, forgeax_vfx_Custom>) -> bool {
#ifdef FORGEAX_VFX_SURFACE
    emberscope::engine::tick::move_to_end_of_tick();
#endif
#ifdef FORGEAX_VFX_COLLIDES
    emberscope::engine::contact::record_tick_start(forgeax_vfx_p, emberscope::engine::tick::particle_delta());
#endif
    vfx_update(
        emberscope::engine::tick::update_context((*forgeax_vfx_p).id),
        forgeax_vfx_p,
#ifdef FORGEAX_VFX_CUSTOM
        forgeax_vfx_c,
#endif
    );
    (*forgeax_vfx_p).age = emberscope::engine::tick::advance_age((*forgeax_vfx_p).age);
    let forgeax_vfx_has_died = (*forgeax_vfx_p).age >= (*forgeax_vfx_p).lifetime || (*forgeax_vfx_p).alive == 0u;
    if !forgeax_vfx_has_died {
        forgeax_vfx_stages(forgeax_vfx_p, forgeax_vfx_c);
        forgeax_vfx_check(forgeax_vfx_p, forgeax_vfx_c);
    }
    return forgeax_vfx_has_died;
}

@compute @workgroup_size(256)
fn forgeax_vfx_tick(
    @builtin(workgroup_id) forgeax_vfx_workgroup: vec3<u32>,
    @builtin(local_invocation_index) forgeax_vfx_thread: u32,
) {
    if !emberscope::engine::tick::begin(forgeax_vfx_workgroup, forgeax_vfx_thread) {
        return;
    }
    forgeax_vfx_turns = 0u;
    forgeax_vfx_heaviest_loop = 0u;
    var forgeax_vfx_has_died = false;
    if emberscope::engine::tick::has_particle() && !emberscope::engine::tick::loop_budget_exceeded() {
        forgeax_vfx_has_died = forgeax_vfx_advance();
        if emberscope::engine::features::has_loops() {
            emberscope::engine::tick::check_loops(forgeax_vfx_turns, forgeax_vfx_loop_budget, forgeax_vfx_heaviest_loop);
        }
    }
    emberscope::engine::tick::finish(forgeax_vfx_has_died);
}
