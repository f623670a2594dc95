//! Counts how often the Lab names a bias rightly, and how often it blames a sound sampler.
//!
//! `cargo run --release --example lab_accuracy -- FIRST_SEED COUNT`

mod samplers;

use emberscope::{gpu::Gpu, session::Engine};

fn main() {
    let numbers: Vec<u64> = std::env::args().skip(1).map(|text| text.parse().expect("a whole number")).collect();
    let [first, count] = numbers[..] else { return eprintln!("give the first seed and a count") };
    let mut session = samplers::open(&Engine::new(&Gpu::headless().expect("a GPU or a software driver")));
    // For the sound and the biased: how many there are, and how many were judged wrongly.
    let mut tallies = [(0, 0); 2];
    for seed in first..first + count {
        let (is_biased, mistake) = samplers::judge(&mut session, seed);
        let (all, wrong) = &mut tallies[usize::from(is_biased)];
        (*all, *wrong) = (*all + 1, *wrong + u32::from(mistake.is_some()));
        mistake.iter().for_each(|mistake| println!("{mistake}"));
    }
    let [(sound, blamed), (biased, missed)] = tallies;
    println!("{} of {biased} biased samplers named rightly; {blamed} of {sound} sound ones blamed", biased - missed);
}
