//! Each test breaks a valid trace in one way, and expects the rule against that to refuse it.

use std::path::Path;
use std::sync::Arc;

use super::types::validate_layout;
use super::validate;
use crate::base::error::ErrorKind;
use crate::base::limits::MIB;
use crate::kernel::{Access, DebugInfo, FileId, FrameId, SiteId, SiteKind, VariableId};
use crate::scenario::{PassId, ResourceId};
use crate::trace::{StepIndex, Trace, UndefinedMark, WaveId};
use crate::values::lanes::LaneMask;
use crate::values::layout::{Layout, List, ListKind};
use crate::values::scalar::Scalar;

/// One wave of eight lanes, which takes eight steps and has a finding.
fn valid_trace() -> Trace {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/version_1/simulated.lanes");
    Trace::open(&path, MIB).unwrap()
}

#[track_caller]
fn assert_breaks(rule: &str, damage: impl FnOnce(&mut Trace)) {
    let mut trace = valid_trace();
    damage(&mut trace);
    assert_eq!(validate(&mut trace).map_err(|broken| broken.rule), Err(rule));
}

fn kernel(trace: &mut Trace) -> &mut DebugInfo {
    Arc::make_mut(&mut trace.kernels[0])
}

fn first_store(trace: &mut Trace) -> &mut Access {
    for site in &mut kernel(trace).sites {
        if let SiteKind::Store(access) = &mut site.kind {
            return access;
        }
    }
    panic!("the kernel has no store");
}

#[test]
fn a_broken_trace_is_refused_when_it_is_read() {
    let mut trace = valid_trace();
    trace.steps.site[0] = SiteId(1000);
    let mut file = Vec::new();
    trace.write(&mut file).unwrap();

    let error = Trace::read(&file[..], "t.lanes", MIB).unwrap_err();
    assert_eq!(error.message(), "t.lanes is cut short or corrupt: its parts do not fit together");
    assert_eq!(error.kind(), ErrorKind::Invalid);
}

#[test]
fn broken_types_are_refused() {
    let broken_rule = |kind, len, stride| {
        let list = List { kind, element: Arc::new(Layout::Scalar(Scalar::U32)), len: Some(len), stride };
        validate_layout(&Layout::List(list)).err().map(|broken| broken.rule)
    };
    assert_eq!(broken_rule(ListKind::Array, 5, 4), None);
    assert_eq!(broken_rule(ListKind::Array, 0, 4), Some("an array has elements"));
    assert_eq!(broken_rule(ListKind::Array, 5, 0), Some("a stride is in range"));
    assert_eq!(broken_rule(ListKind::Array, 5, 2), Some("an array's elements do not overlap"));
    assert_eq!(broken_rule(ListKind::Array, u32::MAX, 4), Some("a type's size is in range"));
    assert_eq!(broken_rule(ListKind::Vector, 5, 4), Some("a vector or a matrix has two to four members"));
    assert!(validate_layout(&Layout::Scalar(Scalar { bits: 24, ..Scalar::U32 })).is_err());
}

#[test]
fn broken_kernels_are_refused() {
    assert_breaks("a workgroup's size is in range", |trace| kernel(trace).workgroup_size = [1 << 16, 1 << 16, 1]);
    assert_breaks("a kernel has a source file", |trace| kernel(trace).files.clear());
    assert_breaks("a location's file exists", |trace| kernel(trace).sites[0].at.file = FileId(1000));
    assert_breaks("a frame exists", |trace| kernel(trace).sites[0].frame = FrameId(1000));
    assert_breaks("a site's columns follow each other", |trace| kernel(trace).sites[0].columns[0].word = 1);
    assert_breaks("an accessed variable exists", |trace| first_store(trace).variable = VariableId(1000));
    assert_breaks("an access agrees with its path", |trace| first_store(trace).offset += 4);
    assert_breaks("an access agrees with its path", |trace| first_store(trace).bounds[0].stride += 4);
}

#[test]
fn broken_scenarios_are_refused() {
    assert_breaks("a buffer has contents", |trace| trace.history[0].snapshots.clear());
    assert_breaks("a trace has a pass", |trace| trace.passes.clear());
    assert_breaks("a dispatch's size is in range", |trace| trace.passes[0].workgroups = [u32::MAX; 3]);
    assert_breaks("a pass's kernel exists", |trace| trace.passes[0].kernel = 1);
    assert_breaks("a resource exists", |trace| trace.passes[0].resources[0].resource = ResourceId(1000));
    assert_breaks("a buffer keeps its size", |trace| {
        let mut longer = trace.history[0].snapshots[0].clone();
        std::sync::Arc::make_mut(&mut longer.bytes).push(0);
        trace.history[0].snapshots.push(longer);
    });
    assert_breaks("a finding's pass exists", |trace| {
        trace.findings[0].witnesses[0].moment.as_mut().unwrap().pass = PassId(1);
    });
}

#[test]
fn broken_waves_are_refused() {
    assert_breaks("the wave size is one that exists", |trace| trace.machine.wave_size = 12);
    assert_breaks("a wave's lanes fit the wave size", |trace| trace.machine.wave_size = 4);
    assert_breaks("a wave's pass exists", |trace| trace.steps.waves[0].pass = PassId(1));
    assert_breaks("a wave has a thread for each lane", |trace| trace.steps.waves[0].threads.push(0));
    assert_breaks("a thread is in its workgroup", |trace| trace.steps.waves[0].threads[0] = 1000);
}

#[test]
fn broken_steps_are_refused() {
    assert_breaks("the columns have one length", |trace| trace.steps.active.clear());
    assert_breaks("a step's wave exists", |trace| trace.steps.wave[0] = WaveId(1000));
    assert_breaks("a step's site exists", |trace| trace.steps.site[0] = SiteId(1000));
    assert_breaks("a step's active lanes are in its wave", |trace| trace.steps.active[0] = LaneMask::NONE);
    assert_breaks("a step's active lanes are in its wave", |trace| trace.steps.active[0] = LaneMask::ALL);
    assert_breaks("the steps account for every recorded word", |trace| trace.steps.words.push(0));
    assert_breaks("undefined words are in order of step", |trace| {
        trace.steps.undefined.push(UndefinedMark { step: StepIndex(0), word: 0, lanes: LaneMask::ALL });
    });
}
