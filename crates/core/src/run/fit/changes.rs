//! The other inputs to try when a guess has faults.

use super::trial::{Faults, Trial};
use crate::scenario::Scenario;
use crate::scenario::guess::{Filling, Guess, Parameter, Role};

/// A count that is too large for a kernel is tried at these values. A loop should run more than once if it can.
const SMALL_COUNTS: [u32; 3] = [8, 2, 1];
/// A count that gives a kernel nothing to do is tried at this many times its value.
const GROWTH_FACTORS: [u32; 2] = [4, 256];

pub struct Change {
    pub guess: Guess,
    pub only_of_strides: bool,
}

/// Changes to the inputs that the faults of a trial rest on. Those to many parameters at once come first, since nested
/// loops and products are too large until all their parts are small.
pub fn worth_trying(trial: &Trial, scenario: &Scenario) -> Vec<Change> {
    let parameters = &trial.guess.parameters;
    let threads = scenario.kernels[0].debug_info.threads();
    let has_only_races = Faults { races: 0, ..trial.faults } == Faults::default();
    let is_suspect = |parameter: &Parameter| {
        (!has_only_races || parameter.role == Role::Stride)
            && trial.suspects.iter().any(|path| parameter.is_within(path))
    };
    let suspects: Vec<usize> = (0..parameters.len()).filter(|&index| is_suspect(&parameters[index])).collect();
    let with_roles = |roles: &[Role]| -> Vec<usize> {
        suspects.iter().copied().filter(|&index| roles.contains(&parameters[index].role)).collect()
    };

    let mut changes = Vec::new();
    if !trial.faults.is_idle {
        changes.extend(setting(&trial.guess, &with_roles(&[Role::Stride]), |_| 1));
        for roles in [&[Role::Count][..], &[Role::Count, Role::Stride], &[Role::Count, Role::Stride, Role::Size]] {
            for small in SMALL_COUNTS {
                changes.extend(setting(&trial.guess, &with_roles(roles), |value| value.min(small)));
            }
        }
    } else {
        for factor in GROWTH_FACTORS {
            let counts = with_roles(&[Role::Count, Role::Size]);
            changes.extend(setting(&trial.guess, &counts, |value| value.saturating_mul(factor)));
        }
    }
    for &index in &suspects {
        for value in other_values(&parameters[index], threads, trial.faults) {
            changes.extend(setting(&trial.guess, &[index], |_| value));
        }
    }
    if !has_only_races {
        changes.extend(other_fillings(trial, scenario));
    }
    changes
}

/// The guess with new values for some of its parameters, unless they have those values already.
fn setting(guess: &Guess, parameters: &[usize], new_value: impl Fn(u32) -> u32) -> Option<Change> {
    let mut change = Change { guess: guess.clone(), only_of_strides: true };
    let mut is_different = false;
    for &index in parameters {
        let parameter = &mut change.guess.parameters[index];
        let old = parameter.value;
        parameter.set(new_value(old));
        is_different |= parameter.value != old;
        change.only_of_strides &= parameter.role == Role::Stride;
    }
    is_different.then_some(change)
}

/// No count becomes zero, since a kernel with nothing to do has no faults either.
fn other_values(parameter: &Parameter, threads: u32, faults: Faults) -> Vec<u32> {
    let larger = GROWTH_FACTORS.map(|factor| parameter.value.saturating_mul(factor));
    match parameter.role {
        Role::Real => Vec::new(),
        Role::Offset => vec![1, threads],
        Role::Stride => vec![1, threads, larger[0]],
        Role::Size | Role::Count | Role::Factor if faults.is_idle => vec![1, threads, larger[0], larger[1]],
        Role::Size | Role::Count | Role::Factor => vec![1, threads, larger[0]],
    }
}

/// A buffer whose values are used as indices or as counts may need to start from zero, or to hold nothing else.
fn other_fillings(trial: &Trial, scenario: &Scenario) -> Vec<Change> {
    let mut changes = Vec::new();
    for (index, buffer) in trial.guess.buffers.iter().enumerate() {
        let name = &scenario.resources[buffer.resource].name;
        if !trial.suspects.iter().any(|path| path.split('.').next() == Some(name)) {
            continue;
        }
        for filling in [Filling::RisingFrom(0), Filling::Zeros, Filling::RisingFrom(1)] {
            if filling != buffer.filling {
                let mut guess = trial.guess.clone();
                guess.buffers[index].filling = filling;
                changes.push(Change { guess, only_of_strides: false });
            }
        }
    }
    changes
}
