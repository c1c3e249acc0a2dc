//! The numbers and names that IR text gives to a program's ids.

use super::lexer::{is_word_letter, quote};
use crate::{Def, Item, Name, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};

/// An id with no label gets the next one when it is first printed, so equal programs give equal text.
#[derive(Clone, Debug, Default)]
pub(super) struct Labels {
    pub defs: FxHashMap<Def, usize>,
    pub types: FxHashMap<TypeId, usize>,
    next_def: usize,
    next_type: usize,
    /// The name of each variable and function, and its label, which is unique.
    names: FxHashMap<Item, (Name, String)>,
    name_counts: FxHashMap<(char, Name), usize>,
    inherited_names: FxHashSet<String>,
}

fn next(counter: &mut usize) -> usize {
    std::mem::replace(counter, *counter + 1)
}

impl Labels {
    /// No labels yet, and none of the numbers that these have used.
    pub fn continued(&self) -> Self {
        Self { next_def: self.next_def, next_type: self.next_type, ..Self::default() }
    }

    /// Gives `heir` the label that `item` has in `earlier`, if it still has that name.
    pub fn inherit_name(&mut self, heir: Item, name: &Name, earlier: &Self, item: Item) {
        if let Some(named) = earlier.names.get(&item).filter(|named| named.0 == *name) {
            self.inherited_names.insert(named.1.clone());
            self.names.insert(heir, named.clone());
        }
    }

    pub fn def(&mut self, def: Def) -> usize {
        *self.defs.entry(def).or_insert_with(|| next(&mut self.next_def))
    }

    pub fn ty(&mut self, ty: TypeId) -> usize {
        *self.types.entry(ty).or_insert_with(|| next(&mut self.next_type))
    }

    pub fn name(&mut self, item: Item, name: &Name) -> &str {
        let label = || {
            let sigil = if matches!(item, Item::Func(_)) { '@' } else { '$' };
            let count = self.name_counts.entry((sigil, name.clone())).or_default();
            let is_plain = !name.is_empty() && name.chars().all(is_word_letter);
            let word = if is_plain { name.to_string() } else { quote(name) };
            loop {
                let label = match next(count) {
                    0 => format!("{sigil}{word}"),
                    earlier => format!("{sigil}{word}#{}", earlier + 1),
                };
                if !self.inherited_names.contains(&label) {
                    return (name.clone(), label);
                }
            }
        };
        &self.names.entry(item).or_insert_with(label).1
    }
}
