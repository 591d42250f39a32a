//! The imports and conditions of WESL, and the imports of naga_oil.

use super::{assert_device_writes, assert_refused, assert_writes, assignments, shader};
use crate::support::Folder;

/// Two modules declare `scale`, and `types` is reached by three paths.
fn packages() -> Folder {
    let head = "import package::util::{scale as grow, make};
        import super::near;
        import maths::types::Pair;";
    let body = "let scale: Pair = make(t);
        o[t] = grow(scale.a) + near::scale(scale) + maths::sums::max(1u, 2u) + max(0u, 1u);";
    let util = "import maths::types::Pair;
        override FACTOR: u32 = 10;
        fn scale(x: u32) -> u32 {
            switch x { default { return x * FACTOR; } }
        }
        fn make(y: u32) -> Pair { return Pair(y, 1000u,); }
        fn unused() { nowhere::missing(); }";
    let sums = "fn max(p: u32, q: u32) -> u32 { return package::types::Pair(p, q).b * 100; }";
    Folder::with(&[
        ("app/src/passes/k.wesl", &shader(head, body)),
        ("app/src/passes/near.wgsl", "fn scale(pair: maths::types::Pair) -> u32 { return pair.b; }"),
        ("app/src/util.wesl", util),
        ("libs/maths/src/types.wesl", "struct Pair { a: u32, b: u32, }"),
        ("libs/maths/src/sums.wesl", sums),
    ])
}

const IN_PACKAGES: &str = "app/src/passes/k.wesl -I libs";

#[test]
fn modules_keep_their_own_names_apart() {
    assert_writes(&packages(), IN_PACKAGES, |t| 10 * t + 1201);
    assert_device_writes(&packages(), &format!("{IN_PACKAGES} -DFACTOR=3"), |t| 3 * t + 1201);
}

#[test]
fn steps_have_the_names_and_lines_of_their_modules() {
    let expected = [
        "t in main at app/src/passes/k.wesl:5",
        "y in make at app/src/util.wesl:6",
        "scale in main at app/src/passes/k.wesl:6",
        "x in scale at app/src/util.wesl:3",
        "pair in scale at app/src/passes/near.wgsl:1",
        "p in max at libs/maths/src/sums.wesl:1",
        "q in max at libs/maths/src/sums.wesl:1",
        "o in main at app/src/passes/k.wesl:7",
    ];
    assert_eq!(assignments(&packages(), IN_PACKAGES), expected);
}

#[test]
fn a_scenario_names_the_buffers_of_modules() {
    let buffer = |binding: u32, name: &str| format!("@group(0) @binding({binding}) var<storage> {name}: array<u32>;");
    let body = "o[t] = package::a::data[t] + package::b::data[t] + package::b::only[t];";
    let buffers = r#""a_data": [1, 2, 3, 4], "b_data": [10, 10, 10, 10], "only": [100, 100, 100, 100]"#;
    let folder = Folder::with(&[
        ("k.wgsl", &shader("", body)),
        ("a.wesl", &buffer(1, "data")),
        ("b.wesl", &(buffer(2, "data") + &buffer(3, "only"))),
        ("s.json", &format!(r#"{{ "shader": "k.wgsl", "buffers": {{ {buffers} }} }}"#)),
    ]);
    assert_writes(&folder, "s.json", |t| t + 111);
}

#[test]
fn a_manifest_says_where_packages_are() {
    let manifest =
        "edition = \"2026_pre\"\nroot = \"./gpu\"\n[dependencies]\nrenamed = { path = \"vendor/x\" }\nother = {}";
    let folder = Folder::with(&[
        ("wesl.toml", manifest),
        ("gpu/passes/k.wesl", &shader("", "o[t] = package::base::BASE + renamed::step() * t;")),
        ("gpu/passes/base.wesl", "const BASE = 999u;"),
        ("gpu/base.wesl", "const BASE = 5u;"),
        ("vendor/x/wesl.toml", "edition = \"2026_pre\"\ndependencies = \"auto\""),
        ("vendor/x/shaders/package.wesl", "@publish import package::inner::step;"),
        ("vendor/x/shaders/inner.wesl", "fn step() -> u32 { return 7; }"),
    ]);
    assert_writes(&folder, "gpu/passes/k.wesl", |t| 5 + 7 * t);

    folder.write("wesl.toml", "edition = \"2026_pre\"\nroot = ");
    assert_refused(&folder, "gpu/passes/k.wesl", &["wesl.toml:2"]);
}

#[test]
fn defines_turn_features_on() {
    let head = "@if(FAR) import package::none::extra;
        struct Sum { @if(A) a: array<u32, 2>, b: u32, @if(!A) c: u32 }
        @if(A && !B) { const BASE = 10u; const STEP = 1u; }
        @elif(B) { const BASE = 20u; @if(A) const STEP = 2u; @else const STEP = 3u; }
        @else { const BASE = 30u; const STEP = 4u; }
        fn first(@if(FAR) far: f32, x: u32) -> u32 { return x; }";
    let body = "@if(A) { let bonus = Sum(array(100u, 0u), 0u).a[0]; } @else { let bonus = Sum(0u, 200u).c; }
        @if(FAR) if t < 1 { return; } else { extra(); }
        o[t] = BASE + STEP * first(t) + bonus;";
    let folder = Folder::with(&[("k.wesl", &shader(head, body))]);
    assert_writes(&folder, "k.wesl -DA", |t| 110 + t);
    assert_writes(&folder, "k.wesl -DA=true -DB", |t| 120 + 2 * t);
    assert_writes(&folder, "k.wesl -DA=0 -DB", |t| 220 + 3 * t);
    assert_writes(&folder, "k.wesl -DB=false", |t| 230 + 4 * t);
    assert_eq!(assignments(&folder, "k.wesl -DA")[1], "bonus in main at k.wesl:9");
}

#[test]
fn imports_of_naga_oil_are_linked() {
    let head = "#define DOUBLED
        #import game::maths::{
            add as plus,
            ONE,
        }
        #import noise as n
        #import \"shaders/near.wgsl\"::TEN";
    let maths = "#define_import_path game::maths
        const ONE = 1u;
        fn add(a: u32, b: u32) -> u32 {
        #ifdef DOUBLED
            let sum = 2 * (a + b);
        #endif
            return sum;
        }
        fn unused() -> u32 { return #{NEVER_GIVEN}; }";
    let folder = Folder::with(&[
        ("assets/shaders/k.wgsl", &shader(head, "o[t] = plus(t, ONE) + n::seed() + TEN + game::maths::ONE;")),
        ("assets/shaders/near.wgsl", "const TEN = 10u;"),
        ("engine/deep/any_name.wgsl", maths),
        ("engine/random.wgsl", "#define_import_path noise\nfn seed() -> u32 { return #{SEED}u; }"),
    ]);
    let arguments = "assets/shaders/k.wgsl -I engine -DSEED=100";
    assert_writes(&folder, arguments, |t| 2 * (t + 1) + 111);
    assert!(assignments(&folder, arguments).contains(&"sum in add at engine/deep/any_name.wgsl:5".into()));
}

#[test]
fn mistakes_in_modules_are_shown_where_they_are_written() {
    let cases = [
        ("\nfn f() -> u32 { return 1 +; }", "unexpected token", "m.wesl:2"),
        ("\nfn f() -> u32 { return wrong; }", "`wrong`", "m.wesl:2"),
        ("struct S { a: u32 }\nfn f() -> u32 { let x: u32 = S(1); return x; }", "`S`", "m.wesl:2"),
        ("\nfn f() -> u32 { return far::away::g(); }", "cannot find the module `far::away`", "m.wesl:2"),
        ("\n@else fn f() {}", "does not follow an `@if`", "m.wesl:2"),
        ("\nfn f() -> u32 { return \"f\"; }", "a character that WGSL does not allow", "m.wesl:2"),
        ("fn g() {}", "m.wesl has no `f`", "k.wesl:1"),
        ("@if(WIDE) fn f() {}", "`f` is declared only under `@if(WIDE)`", "k.wesl:1"),
        ("import package::n::f;", "does not publish", "k.wesl:1"),
        ("@publish import package::n::f;", "in a circle", "n.wesl"),
    ];
    let folder = Folder::with(&[
        ("k.wesl", &shader("import package::m::f;", "o[t] = f();")),
        ("n.wesl", "@publish import package::m::f;"),
    ]);
    for (module, words, place) in cases {
        folder.write("m.wesl", module);
        assert_refused(&folder, "k.wesl", &[words, place]);
    }
}
