//! What the passes that split variables promise of their names.

use nanoshade_ir::prelude::*;

/// Checks that the name of each global starts with that of one before the pass.
pub fn parts_are_named_after_wholes(
    before: &dyn Program,
    after: &dyn Program,
) -> Result<(), String> {
    let has_origin = |&new: &Var| {
        before.globals().iter().any(|&old| after.name(new).starts_with(&**before.name(old)))
    };
    nanopass::ensure(
        after.globals().iter().all(has_origin),
        "a variable is not named after the one that it is part of",
    )
}

#[test]
fn a_lost_name_breaks_the_promise() {
    let named = |name| super::program(&format!("${name} = shared f32"), "");
    assert_eq!(parts_are_named_after_wholes(&named("s"), &named("s.a")), Ok(()));
    assert!(parts_are_named_after_wholes(&named("s"), &named("a")).is_err());
}
