// An exclusive prefix sum over the 256 threads of a workgroup, all of which must call it.
#define_import_path emberscope::engine::prefix

var<workgroup> thread_sums: array<u32, 256>;
var<workgroup> row_sums: array<u32, 16>;
// For each row of 16 threads, the sum over the rows before it and the sum over all.
var<workgroup> row_starts: array<vec2<u32>, 16>;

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
    if thread < 16u {
        var sums = vec2(0u);
        for (var row = 0u; row < 16u; row++) {
            sums += vec2(u32(row < thread), 1u) * row_sums[row];
        }
        row_starts[thread] = sums;
    }
    workgroupBarrier();
    return row_starts[thread / 16u] + vec2(thread_sums[thread], 0u);
}
