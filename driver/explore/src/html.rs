//! Puts the markup, the style, the scripts and the data in one file.

use crate::Data;

macro_rules! scripts {
    ($($name:literal)*) => {
        [$(include_str!(concat!("../page/", $name, ".js"))),*]
    };
}

/// The modules of `page/`, each after those that it imports. A page on a disk may not load modules,
/// so they are joined into one, and no two may have a name in common. An import takes one line.
const SCRIPTS: [&str; 17] = scripts!(
    "data" "elements" "listings" "state" "search" "wrap" "paint" "pane" "code-panes" "diff-pane"
    "ladder" "forms" "table" "fault" "splitters" "keys" "main"
);

pub fn page(data: &Data) -> String {
    let lines = SCRIPTS.iter().flat_map(|script| script.split_inclusive('\n'));
    let lines = lines.filter(|line| !line.starts_with("import "));
    let script = String::from_iter(lines.map(|line| line.strip_prefix("export ").unwrap_or(line)));
    // With no `<` in it, no shader text can end its element or open a comment.
    let json =
        serde_json::to_string(data).expect("all its keys are strings").replace('<', "\\u003c");
    include_str!("../page/page.html")
        .replacen("/* style */", include_str!("../page/page.css"), 1)
        .replacen("/* script */", &script, 1)
        .replacen("/* data */", &json, 1)
}
