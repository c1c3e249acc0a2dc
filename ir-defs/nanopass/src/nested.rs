//! Replacing the blocks and functions that a form names, when making their replacements adds to the
//! program that holds the form.

use crate::{Id, IdMut, List, Syntax};

/// The blocks and functions of a form, in order.
pub fn nested_ids(form: &dyn Syntax) -> List<Id> {
    let mut ids = List::new();
    form.visit(&mut |id| ids.extend(matches!(id, Id::Block(_) | Id::Func(_)).then_some(id)));
    ids
}

/// Puts `ids` in place of a form's [`nested_ids`].
pub fn set_nested_ids(form: &mut dyn Syntax, ids: &[Id]) {
    let mut ids = ids.iter();
    form.visit_mut(&mut |id| match id {
        IdMut::Block(block) if let Some(&Id::Block(new)) = ids.next() => *block = new,
        IdMut::Func(func) if let Some(&Id::Func(new)) = ids.next() => *func = new,
        _ => {}
    });
}
