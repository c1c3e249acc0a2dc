//! What rustc says of each mistake.

use std::process::Command;

/// rustc writes a type with its path or without, depending on what else has that name.
fn without_paths(message: &str) -> String {
    let is_path = |letter: char| letter.is_ascii_lowercase() || letter == '_';
    let mut pieces: Vec<_> = message.split("::").collect();
    let last = pieces.pop().unwrap();
    pieces.iter().map(|piece| piece.trim_end_matches(is_path)).chain([last]).collect()
}

#[test]
fn rustc_rejects_each_mistake_with_its_message() {
    let output = Command::new(env!("CARGO"))
        .args([
            "check",
            "--quiet",
            "--offline",
            "--features=mistakes",
            "--message-format=short",
            "--color=never",
        ])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    let said = without_paths(&String::from_utf8(output.stderr).unwrap());
    let errors: Vec<_> = said.lines().filter(|line| line.contains(": error")).collect();

    let files = [
        ("lib.rs", include_str!("../src/lib.rs")),
        ("declarations.rs", include_str!("../src/declarations.rs")),
        ("members.rs", include_str!("../src/members.rs")),
        ("order.rs", include_str!("../src/order.rs")),
        ("rules.rs", include_str!("../src/rules.rs")),
    ];
    let marks = |(file, text): (&'static str, &'static str)| {
        (2..).zip(text.lines()).filter_map(move |(below, line)| {
            Some((format!("{file}:{below}:"), line.trim().strip_prefix("//~ ")?))
        })
    };
    let expected: Vec<_> = files.into_iter().flat_map(marks).collect();
    assert_eq!(expected.len(), 48);
    let matches = |error: &str, (place, message): &(String, &str)| {
        error.contains(place) && error.contains(message)
    };
    for mistake in &expected {
        assert!(
            errors.iter().any(|error| matches(error, mistake)),
            "missing {mistake:?} in\n{said}"
        );
    }
    for error in errors {
        assert!(expected.iter().any(|mistake| matches(error, mistake)), "unexpected: {error}");
    }
}
