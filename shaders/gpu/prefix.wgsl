// An exclusive prefix sum over the 256 threads of a workgroup, all of which must call it.
#define_import_path emberscope::engine::prefix

var<workgroup> thread_sums: array<u32, 256>;
var<workgroup> row_sums: array<u32, 17>;

// Returns the sum over the threads before this one, and the sum over all.
fn prefix_sum(thread: u32, value: u32) -> vec2<u32> {
    thread_sums[thread] = value;
    workgroupBarrier();
    if thread < 16u {
        var sum = 0u;
        for (var at = thread * 16u; at < thread * 16u + 16u; at++) {
            let own = thread_sums[at];
            thread_sums[at] = sum;
            sum += own;
        }
        row_sums[thread] = sum;
    }
    workgroupBarrier();
    var before = thread_sums[thread];
    var total = 0u;
    for (var row = 0u; row < 16u; row++) {
        before += select(0u, row_sums[row], row < thread / 16u);
        total += row_sums[row];
    }
    workgroupBarrier();
    return vec2(before, total);
}
