//! Shrinks shaders that contain some text.

use nanoshade_generate::{Config, Shader, ShaderTree, tree_from_seed};
use proptest::strategy::ValueTree;

/// Shrinks as proptest does, and counts the edits that are kept.
fn shrink(tree: &mut ShaderTree, fails: impl Fn(&Shader) -> bool) -> usize {
    let (mut kept, mut more) = (0, tree.simplify());
    while more {
        let failed = fails(&tree.current());
        kept += usize::from(failed);
        more = if failed { tree.simplify() } else { tree.complicate() };
    }
    kept
}

fn assert_shrinks(fragments: &[&str], lines: usize) {
    let fails = |shader: &Shader| fragments.iter().all(|part| shader.glsl().contains(part));
    let trees = (0..).map(|seed| tree_from_seed(&Config::default(), seed));
    for mut tree in trees.filter(|tree| fails(&tree.current())).take(6) {
        assert!(shrink(&mut tree, fails) > 0);
        let shader = tree.current();
        assert!(fails(&shader) && shader.glsl().lines().count() <= lines, "{shader:?}");
        assert!(shader.storage().iter().chain(shader.uniform()).all(|&word| word == 0));
        assert!(!tree.simplify(), "a finished tree offers nothing more");
    }
}

#[test]
fn anything_shrinks_to_an_empty_entry_point() {
    assert_shrinks(&[], 4);
}

#[test]
fn jumps_shrink() {
    assert_shrinks(&["continue;", "switch"], 12);
    assert_shrinks(&["discard;"], 4);
}

#[test]
fn matrices_and_structs_shrink() {
    assert_shrinks(&["outerProduct"], 8);
    assert_shrinks(&["struct", "row_major"], 11);
}

#[test]
fn calls_shrink() {
    assert_shrinks(&["inout", "f0("], 11);
}

#[test]
fn shared_memory_shrinks() {
    assert_shrinks(&["barrier", "shared", "atomic"], 9);
}

#[test]
fn rejecting_every_edit_keeps_the_shader() {
    let mut tree = tree_from_seed(&Config { size: 2, ..Config::default() }, 1);
    let original = tree.current().glsl();
    assert_eq!(shrink(&mut tree, |_| false), 0);
    assert_eq!(tree.current().glsl(), original);
}
