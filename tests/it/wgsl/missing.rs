//! A shader that lacks defines or overrides asks for all of them by name.

use super::{OUTPUT, assert_refused, assert_writes, shader};
use crate::support::Folder;

#[test]
fn all_missing_defines_are_asked_for() {
    let folder = Folder::with(&[("k.wgsl", &shader("const KNOWN = 1u;", "o[t] = ROWS * COLUMNS + KNOWN + ROWS;"))]);
    let parts = ["`ROWS` and `COLUMNS` are not defined", "-D ROWS=VALUE -D COLUMNS=VALUE", "k.wgsl:4"];
    assert_refused(&folder, "k.wgsl", &parts);

    folder.write("k.wgsl", shader("const size = #{size}u;", "o[t] = size * ROWS;"));
    assert_refused(&folder, "k.wgsl", &["-D size=VALUE -D ROWS=VALUE", "k.wgsl:1"]);
}

#[test]
fn a_name_that_conditions_left_out_is_explained() {
    let head = "#ifdef WIDE\n#define Item u32\n#elif defined(SIGNED)\nalias Item = i32;\n#endif";
    let folder = Folder::with(&[("k.wgsl", &shader(head, "o[t] = u32(Item(t));"))]);
    assert_refused(&folder, "k.wgsl", &["`Item` is declared only under `#ifdef WIDE` or `#elif defined(SIGNED)`"]);

    folder.write("k.wgsl", format!("#ifdef SCAN\n{}#endif", shader("", "")));
    assert_refused(&folder, "k.wgsl --entry main", &["`main` is declared only under `#ifdef SCAN`"]);
}

#[test]
fn all_missing_overrides_are_asked_for() {
    let overrides = "override width: u32; @id(7) override step: u32; override unused: u32; override set_to = 1u;";
    let main = "@compute @workgroup_size(width) fn main(@builtin(local_invocation_index) t: u32)";
    let folder = Folder::with(&[("k.wgsl", &format!("{overrides} {OUTPUT} {main} {{ o[t] = step * t + set_to; }}"))]);
    assert_refused(&folder, "k.wgsl", &["overrides `width` and `step` have", "-D width=VALUE -D step=VALUE"]);
    assert_writes(&folder, "k.wgsl -Dwidth=4 -Dstep=2", |t| 2 * t + 1);
}

#[test]
fn a_number_for_an_override_of_another_pass_replaces_no_component_or_function() {
    let body = "#if 010 == 8\no[t] = min(vec2(t, 9).x, 2u);\n#endif\n";
    let folder = Folder::with(&[("k.wgsl", &shader("", &format!("\n{body}")))]);
    assert_writes(&folder, "k.wgsl -D x=5 -D min=-1", |t| t.min(2));
}

#[test]
fn only_a_bare_shader_gets_a_made_up_size_and_floats() {
    let shader = format!(
        "override wide: u32; override high: u32; override scale: f32; {OUTPUT}
        @compute @workgroup_size(wide, high) fn main(@builtin(local_invocation_index) t: u32) {{
            if t == wide * high - 1 {{ o[0] = t * u32(scale); }}
        }}"
    );
    let folder = Folder::with(&[("k.wgsl", &shader), ("s.json", r#"{ "shader": "k.wgsl" }"#)]);
    let report = folder.run("run k.wgsl --engine sim --json").json();
    assert_eq!(report["buffers"]["o"][0], 63);
    assert!(report["notes"].to_string().contains("so it is 8; set it with --constant high=VALUE"), "{report}");
    assert_refused(&folder, "s.json", &["-D wide=VALUE -D high=VALUE -D scale=VALUE"]);

    // The scenario that `new` writes keeps what was made up.
    folder.write("new.json", folder.run("new k.wgsl").stdout);
    assert_eq!(folder.run("run new.json --engine sim --json").json()["buffers"]["o"][0], 63);
}

#[test]
fn all_missing_constants_of_wesl_are_asked_for() {
    let folder = Folder::with(&[
        ("k.wesl", &shader("import constants::STEP;", "o[t] = STEP * t + package::part::base();")),
        ("part.wesl", "fn base() -> u32 { return constants::BASE; } const unused = constants::UNUSED;"),
    ]);
    assert_refused(&folder, "k.wesl", &["`STEP` and `BASE` are not defined", "k.wesl:1"]);
    assert_writes(&folder, "k.wesl -DSTEP=3u -DBASE=10", |t| 3 * t + 10);

    folder.write("s.json", r#"{ "shader": "k.wesl", "constants": { "STEP": 2, "BASE": 5 } }"#);
    assert_writes(&folder, "s.json", |t| 2 * t + 5);
}
