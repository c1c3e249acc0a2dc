//! The tutorials' pages, against their code.

use std::path::Path;
use std::process::Command;

const PAGES: [&str; 3] = [
    include_str!("../../tutorial.md"),
    include_str!("../../tutorial-analysis.md"),
    include_str!("../../tutorial-proving.md"),
];

fn blocks(language: &str) -> impl Iterator<Item = String> {
    let fenced = PAGES.iter().flat_map(|page| page.split("```").skip(1).step_by(2));
    fenced.filter_map(move |block| {
        Some(block.replace('\r', "").strip_prefix(language)?.trim().into())
    })
}

#[test]
fn the_pages_show_the_code_that_is_built() {
    let files = [
        include_str!("../src/masks.rs"),
        include_str!("../src/dead_stores.rs"),
        include_str!("../src/bit_counts.rs"),
    ];
    let (shown, main) = (blocks("rust\n").collect::<Vec<_>>(), include_str!("../src/main.rs"));
    for paragraph in files.iter().chain([&main]).flat_map(|file| file.split("\n\n")) {
        assert!(shown.iter().any(|block| block.contains(paragraph.trim())), "{paragraph}");
    }
}

#[test]
fn their_commands_work() {
    let built =
        std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join("examples/my-shade");
    let (folder, mut said) = (tempfile::tempdir().unwrap(), String::new());
    std::fs::write(folder.path().join("least.comp"), blocks("glsl\n").next().unwrap()).unwrap();
    std::fs::write(folder.path().join("weight.comp"), blocks("glsl\n").last().unwrap()).unwrap();
    for line in blocks("sh\n").collect::<Vec<_>>().join("\n").lines() {
        let Some(arguments) = line.strip_prefix("cargo run -- ") else { continue };
        let arguments = arguments.split(" #").next().unwrap().split_whitespace();
        let output =
            Command::new(Path::new(&built)).args(arguments).current_dir(&folder).output().unwrap();
        said += &String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.success(), "{line}\n{said}");
    }
    for part in [
        "after min_by_masks (Masked)",
        "= below ",
        "expand_masks -> NoStructs",
        "after drop_dead_stores",
        "weight.comp: proved",
        "  count_bits_by_halves: proved",
    ] {
        assert!(said.contains(part), "{part}\n{said}");
    }
}
