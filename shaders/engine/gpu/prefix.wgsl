// An exclusive prefix sum over the 256 threads of a workgroup, computed in two levels: within rows of 16 threads, and
// then across the rows.
#define_import_path emberscope::engine::prefix

var<workgroup> thread_sums: array<u32, 256>;
var<workgroup> row_sums: array<u32, 16>;
// For each row of 16 threads, the sum over the rows before it and the sum over all.
var<workgroup> row_starts: array<vec2<u32>, 16>;

// Returns in x the sum of `value` over the threads before this one, and in y the sum over all threads. Every thread of
// the workgroup must call this.
fn prefix_sum(thread: u32, value: u32) -> vec2<u32> {
    thread_sums[thread] = value;
    workgroupBarrier();
    if thread < 16u {
        var sum = 0u;
        for (var index = thread * 16u; index < thread * 16u + 16u; index++) {
            let element = thread_sums[index];
            thread_sums[index] = sum;
            sum += element;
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
