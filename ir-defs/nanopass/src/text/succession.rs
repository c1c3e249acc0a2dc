//! Which item of a program carries on from which of the one before, and so takes over its labels.

use super::labels::Labels;
use crate::{Def, Item, Key, Program, Provenance};
use rustc_hash::{FxHashMap, FxHashSet};

/// What must be remembered of a program to follow its parts into the next.
#[derive(Clone, Debug, Default)]
pub(super) struct Inventory {
    pub family: u64,
    /// The name of each item's form.
    pub forms: FxHashMap<Item, &'static str>,
    /// Each result and parameter, in the order of the text, with the item that has it.
    defs: Vec<(Def, Item)>,
}

impl Inventory {
    pub fn of(p: &dyn Program) -> Self {
        let mut this = Self { family: p.shape().lineage.family, ..Self::default() };
        let params = |block| p.block(block).params.iter().map(|param| param.def());
        let variables =
            p.variables().filter_map(|var| Some((Item::Var(var), p.variable(var)?.name())));
        this.forms.extend(variables);
        for (func, function) in p.functions() {
            let references = function.references.iter().filter_map(|place| place.def());
            this.add(Item::Func(func), "", params(function.body).chain(references));
            p.walk(function.body, &mut |inst| {
                let defs = p.results(inst).chain(p.blocks_of(inst).into_iter().flat_map(params));
                this.add(Item::Inst(inst), p.op(inst).name(), defs);
            });
        }
        this
    }

    fn add(&mut self, item: Item, form: &'static str, defs: impl Iterator<Item = Def>) {
        self.forms.insert(item, form);
        self.defs.extend(defs.map(|def| (def, item)));
    }
}

/// The step from one program to the next.
pub(super) struct Succession<'a> {
    before: &'a Inventory,
    provenance: &'a Provenance,
    /// The item that has each definition of the later program.
    owners: FxHashMap<Def, Item>,
    /// Of all that was made from an item, the one that takes its place.
    heirs: FxHashMap<Item, Item>,
}

impl<'a> Succession<'a> {
    pub fn new(before: &'a Inventory, after: &Inventory, provenance: &'a Provenance) -> Self {
        let owners = after.defs.iter().copied().collect();
        let mut this = Self { before, provenance, owners, heirs: FxHashMap::default() };
        let standing_in: FxHashSet<_> = this
            .replacements()
            .filter(|&(_, [item, owner])| provenance.source_of(owner) == Some(item))
            .map(|(_, [_, owner])| owner)
            .collect();
        for &item in after.forms.keys() {
            let is_alike =
                |source: &Item| std::mem::discriminant(source) == std::mem::discriminant(&item);
            let Some(source) = provenance.source_of(item).filter(is_alike) else { continue };
            // A rule writes what stands for its form last, so the highest id breaks a tie.
            let rank = |item: Item| {
                let is_itself = item == source && before.family == after.family;
                let is_same_form = before.forms.get(&source) == after.forms.get(&item);
                (is_itself, standing_in.contains(&item), is_same_form, item)
            };
            let heir = this.heirs.entry(source).or_insert(item);
            if *heir != item && rank(item) > rank(*heir) {
                *heir = item;
            }
        }
        this
    }

    /// The item that `item` has taken the place of.
    pub fn predecessor(&self, item: Item) -> Option<Item> {
        self.provenance.source_of(item).filter(|source| self.heirs.get(source) == Some(&item))
    }

    /// Each earlier definition that something still stands for and that something, and the items that have the two.
    fn replacements(&self) -> impl Iterator<Item = ([Def; 2], [Item; 2])> {
        self.before.defs.iter().filter_map(|&(def, item)| {
            let replacement = self.provenance.replacement_of(def)?;
            Some(([def, replacement], [item, *self.owners.get(&replacement)?]))
        })
    }

    /// The labels that the later program takes over.
    pub fn labels(&self, earlier: &Labels, p: &dyn Program) -> Labels {
        let mut labels = earlier.continued();
        // One value may stand for several. It is named after its own ancestor, or else after the first.
        let left = self.before.defs.iter().filter(|&&(def, item)| {
            self.owners.get(&def) == Some(&item)
                && self.predecessor(item) == Some(item)
                && self.before.family == p.shape().lineage.family
        });
        let own =
            self.replacements().filter(|(_, [item, owner])| self.heirs.get(item) == Some(owner));
        let alike = self.before.defs.iter().filter_map(|&(def, item)| {
            let &Item::Inst(heir) = self.heirs.get(&item)? else { return None };
            let is_alike = self.before.forms.get(&item) == Some(&p.op(heir).name())
                && p.blocks_of(heir).is_empty();
            Some([def, p.result(heir, 0).filter(|_| is_alike)?])
        });
        let ancestors =
            left.map(|&(def, _)| [def, def]).chain(own.map(|(defs, _)| defs)).chain(alike);
        let mut taken = FxHashSet::default();
        for [def, replacement] in ancestors.chain(self.replacements().map(|(defs, _)| defs)) {
            if let Some(&number) = earlier.defs.get(&def)
                && !labels.defs.contains_key(&replacement)
                && taken.insert(number)
            {
                labels.defs.insert(replacement, number);
            }
        }
        for (ty, &number) in &earlier.types {
            if let Some(&replacement) =
                self.provenance.types.get(ty.index()).filter(|&&ty| p.ty(ty).is_some())
            {
                let known = labels.types.entry(replacement).or_insert(number);
                *known = number.min(*known);
            }
        }
        for (&item, &heir) in &self.heirs {
            match heir {
                Item::Var(var) => labels.inherit_name(heir, p.name(var), earlier, item),
                Item::Func(func) => {
                    labels.inherit_name(heir, &p.function(func).name, earlier, item)
                }
                Item::Inst(_) => {}
            }
        }
        labels
    }

    /// For the number of each earlier value that another now stands for, the number of that one.
    pub fn renumbering(&self, earlier: &Labels, later: &Labels) -> FxHashMap<usize, usize> {
        let numbers = |([def, replacement], _): ([Def; 2], _)| {
            Some((*earlier.defs.get(&def)?, *later.defs.get(&replacement)?))
        };
        self.replacements().filter_map(numbers).filter(|(old, new)| old != new).collect()
    }
}
