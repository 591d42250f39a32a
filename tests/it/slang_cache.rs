//! What `slangc` made is kept between runs, and is never stale.

use std::os::unix::fs::PermissionsExt;

use crate::support::{Folder, finish};

const KERNEL: &str = "RWStructuredBuffer<uint> result;\n[numthreads(1, 1, 1)] void main() { result[0] = VALUE; }\n";

#[test]
fn only_what_changed_is_compiled_again() {
    let doctor = Folder::with(&[]).run("doctor --json").json();
    let counting = format!("#!/bin/sh\necho >> runs.txt\nexec {} \"$@\"\n", doctor["compilers"]["slangc"]);
    let folder = Folder::with(&[("k.slang", KERNEL), ("slangc", &counting)]);
    std::fs::set_permissions(folder.path("slangc"), PermissionsExt::from_mode(0o755)).unwrap();
    // The value, and how often the compiler has run.
    let run = |options: &str| {
        let mut command = folder.command(&format!("run k.slang --engine sim --json {options}"));
        command.env("LANESCOPE_SLANGC", folder.path("slangc")).env("XDG_CACHE_HOME", folder.path("cache"));
        let value = finish(command.env("HOME", folder.path(""))).json()["buffers"]["result"][0].as_u64().unwrap();
        (value, std::fs::read(folder.path("runs.txt")).unwrap().len())
    };
    assert_eq!([run("-D VALUE=1"), run("-D VALUE=1 --wave-size 8"), run("-D VALUE=2")], [(1, 1), (1, 1), (2, 2)]);
    folder.write("k.slang", KERNEL.replace("VALUE", "VALUE + 10"));
    assert_eq!(run("-D VALUE=2"), (12, 3));
    folder.write("slangc", counting + "# A new version\n");
    assert_eq!(run("-D VALUE=2"), (12, 4));
    for kept in std::fs::read_dir(folder.path("cache/lanescope")).unwrap() {
        std::fs::write(kept.unwrap().path(), "damaged").unwrap();
    }
    assert_eq!([run("-D VALUE=2"), run("-D VALUE=2")], [(12, 5); 2]);

    folder.write("k.slang", format!("#include \"value.h\"\n{KERNEL}"));
    for value in [3, 4] {
        folder.write("value.h", format!("#define VALUE {value}\n"));
        assert_eq!(run("").0, value);
    }
}
