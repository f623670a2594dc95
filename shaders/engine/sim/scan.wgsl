// The scan kernel, which runs after the tick kernel with one workgroup for each job. It finishes the index of the
// surviving particles and updates the segment's counters.

#import emberscope::engine::batch::{batch, dispatch_index}
#import emberscope::engine::counters::{slots_after, update_counters}
#import emberscope::engine::job::jobs
#import emberscope::engine::dst_pool::scan

// The number of slots that the tick has filled. Thread 0 computes it for the whole workgroup, because that thread also
// changes the counters on which the number depends.
var<workgroup> shared_slots: u32;

@compute @workgroup_size(256)
fn finish_tick(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let job_index = batch.first_job + dispatch_index(workgroup);
    if job_index >= batch.end_job {
        return;
    }
    let job = jobs[job_index];
    if thread == 0u {
        shared_slots = slots_after(job);
    }
    let slots = workgroupUniformLoad(&shared_slots);
    let alive = scan(job.index_offset, slots, thread);
    if thread == 0u {
        update_counters(job, slots, alive);
    }
}
