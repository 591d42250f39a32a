//! Watch expressions on a real trace.

use crate::run::Runner;
use lanescope_core::analysis::{Expression, Value};
use lanescope_core::files::{FilePath, Files};

#[test]
fn a_path_is_followed_or_refused() {
    let origin = FilePath::Disk("k.wgsl".into());
    let shader =
        "@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) t: u32) { let v = vec2(t, t + 7); }";
    let files = Files::with_edits([(origin.clone(), shader.into())].into());
    let trace = Runner::new(None).open(&origin, &files, &Default::default(), &Default::default()).unwrap();
    let step = trace.all_steps().last().unwrap();
    let second =
        |text: &str| text.parse::<Expression>()?.evaluate(&trace, &step, step.site.frame).map(|lanes| lanes[1]);
    assert_eq!(
        ["value", "value.y", "v.y", "value.z"].map(second),
        [Some(1), Some(8), Some(8), None].map(|value| Ok(value.map(Value::Integer)))
    );
    assert_eq!(second("lane.x"), Err("`lane` has no part `.x`".into()));
}
