//! A file from a stranger stays data: it becomes no markup, no compiler's option and no request on the network.

use std::io::ErrorKind;
use std::net::TcpListener;

use serde_json::json;

use super::common::{DOUBLE, RUN, assert_refused, double_folder, names_in};
use crate::support::{Folder, finish};

#[cfg(feature = "gui")]
#[test]
fn titles_names_and_notes_stay_text_in_an_svg() {
    use resvg::usvg::roxmltree::Document;

    let markup = |word: &str| format!("{word}<a x='\"&lt;]]>\u{1b}");
    let scenario = json!({
        "title": markup("Title"), "about": markup("About"), "shader": "k.wgsl",
        "buffers": { markup("Name"): [1, 2, 3, 4] },
        "passes": { "bind": { "items": markup("Name") } },
        "notes": { "line": "sums[id.x]", "title": markup("Heading"), "text": markup("Note") },
    });
    let folder = Folder::with(&[("s.json", &scenario.to_string()), ("k.wgsl", &format!("// Code<a>\n{DOUBLE}"))]);
    let mut shown = String::new();
    for view in ["flow", "lanes", "memory", "window"] {
        assert_eq!(folder.run(&format!("render s.json -o p.svg --view {view}")).status, 0);
        let svg = std::fs::read_to_string(folder.path("p.svg")).unwrap();
        let document = Document::parse(&svg).unwrap();
        assert!(document.descendants().all(|node| !node.has_tag_name("a")), "{view}");
        shown.extend(document.descendants().filter(|node| node.is_text()).filter_map(|node| node.text()));
    }
    for word in ["Title", "Name", "Heading", "Note", "Code"] {
        assert!(shown.contains(&format!("{word}<a")), "{word} is not in {shown}");
    }
}

#[test]
fn defines_paths_and_entry_names_do_not_become_options() {
    let slang = "#include \"n.h\"\nRWStructuredBuffer<int> b;\n[numthreads(1, 1, 1)] void main() { b[0] = N + SUM; }";
    let glsl = "#version 450\n#include \"n.h\"\nbuffer B { int b[]; };\nvoid main() { b[0] = N + SUM; }";
    let folder = Folder::with(&[("-o x.slang", slang), ("-o x.comp", glsl), ("-o y -E/n.h", "#define N 100\n")]);
    for shader in ["-o x.slang", "-o x.comp"] {
        let run = |entry: &str, defines| {
            let scenario = json!({ "shader": shader, "entry": entry, "include": "-o y -E", "defines": defines });
            folder.write("s.json", scenario.to_string());
            folder.run(&format!("{RUN} --json"))
        };
        let defines = json!({ "SUM": "-1 -2", "X": "1 -o z", "Y": "\" -o z \"" });
        assert_eq!(run("main", defines).json()["buffers"]["b"], json!([100 - 1 - 2]));
        assert_refused(&run("-o", json!({})), &["no compute entry point `-o`"]);
        assert_refused(&run("main", json!({ "-o z": 1 })), &["cannot be the name of a define"]);
        assert_refused(&run("main", json!({ "X": "1\n#include \"z\"" })), &["must stay on one line"]);
    }
    assert_eq!(names_in(&folder, ""), ["-o x.comp", "-o x.slang", "-o y -E", "s.json"], "a compiler wrote a file");
}

#[test]
fn addresses_in_a_file_are_not_visited() {
    let folder = double_folder();
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/k.wgsl", server.local_addr().unwrap());
    let image = format!("</text><image href=\"{url}\"/>");
    folder.write("s.json", json!({ "$schema": url, "title": image, "shader": "k.wgsl" }).to_string());
    assert_eq!(finish(folder.command("render s.json -o p.png --caption").arg(&image)).status, 0);
    // Windows would take the last two for shares.
    for place in [&url, "//localhost/share/k.wgsl", r"\\localhost\share\k.wgsl"] {
        for scenario in [
            json!({ "shader": place }),
            json!({ "shader": "k.wgsl", "include": [place] }),
            json!({ "shader": "k.wgsl", "buffers": { "items": { "file": place } } }),
        ] {
            folder.write("s.json", scenario.to_string());
            assert_refused(&folder.run(RUN), &["s.json:1", "cannot name a place on the network"]);
        }
    }
    server.set_nonblocking(true).unwrap();
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}
