//! Runs one target under libFuzzer. `scripts/fuzz` builds and starts this program.
//!
//! `LANESCOPE_FUZZ_TARGET` names the target, whose samples are first written into the folder `LANESCOPE_FUZZ_CORPUS`.
//! The arguments go to libFuzzer.

#![no_main]

use std::cell::RefCell;
use std::path::PathBuf;
use std::{env, fs, panic};

use fastrand::Rng;
use lanescope_fuzz::Target;
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

thread_local! {
    static TARGET: RefCell<Box<dyn Target>> = {
        let name = env::var("LANESCOPE_FUZZ_TARGET").expect("LANESCOPE_FUZZ_TARGET is set");
        RefCell::new(lanescope_fuzz::target(&name).expect("there is a target of that name"))
    };
}

fn write_samples() {
    let corpus = PathBuf::from(env::var_os("LANESCOPE_FUZZ_CORPUS").expect("LANESCOPE_FUZZ_CORPUS is set"));
    for (index, sample) in TARGET.with_borrow(|target| target.samples()).iter().enumerate() {
        fs::write(corpus.join(format!("sample-{index}")), sample).expect("the corpus folder can be written");
    }
}

/// libFuzzer aborts at every panic. One inside naga is no fault of ours, since the WGSL front end catches it and
/// reports an error.
fn ignore_panics_in_naga() {
    let abort = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        let is_in_naga = info.location().is_some_and(|location| location.file().contains("/naga-"));
        if !is_in_naga {
            abort(info);
        }
    }));
}

fuzz_target!(
    init: {
        write_samples();
        ignore_panics_in_naga();
    },
    |input: &[u8]| {
        if let Err(refusal) = TARGET.with_borrow_mut(|target| target.run(input)) {
            // Printing an error quotes the input, and so can panic too.
            std::hint::black_box(refusal.to_string());
        }
    }
);

// Half of the mutations are libFuzzer's own, and half know the format.
fuzz_mutator!(|buffer: &mut [u8], length: usize, max_length: usize, seed: u32| {
    let mut random = Rng::with_seed(seed.into());
    if random.bool() {
        return fuzzer_mutate(buffer, length, max_length);
    }
    let mutant = TARGET.with_borrow(|target| target.mutate(&buffer[..length], &mut random));
    let new_length = mutant.len().min(max_length);
    buffer[..new_length].copy_from_slice(&mutant[..new_length]);
    new_length
});
