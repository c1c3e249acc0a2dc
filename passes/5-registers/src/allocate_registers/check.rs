//! Checks an allocation, and knows nothing of how it was made.
//!
//! It follows what each of the machine's components holds on every path. A read is right if its
//! component still holds the lane that it asks for.

use super::{Home, Homes};
use crate::internal::*;
use crate::live_ranges::touched;
use rustc_hash::FxHashMap;

/// The lane of a virtual register that is in each component. One that paths disagree on is absent.
type Contents = FxHashMap<(u32, u8), (Var, u8)>;

pub fn check(p: &dyn Program, homes: &Homes) -> nanopass::Result<()> {
    let checker = Checker { p, homes };
    p.functions()
        .try_for_each(|(_, function)| checker.block(function.body, &mut Contents::default()))
}

struct Checker<'a> {
    p: &'a dyn Program,
    homes: &'a Homes,
}

impl Checker<'_> {
    /// Each component that an instruction reads or writes, with the lane that it means.
    fn components(&self, inst: Inst) -> impl Iterator<Item = ((u32, u8), (Var, u8))> {
        touched(self.p, inst).into_iter().flat_map(|(var, lanes)| {
            let Home(register, components) = &self.homes[&var];
            lanes.iter().map(move |&lane| ((*register, components[usize::from(lane)]), (var, lane)))
        })
    }

    fn block(&self, block: Block, contents: &mut Contents) -> nanopass::Result<()> {
        for &inst in &self.p.block(block).insts {
            let op = self.p.op(inst);
            if op.to::<Write>().is_some() {
                contents.extend(self.components(inst));
            } else if let Some(&If { then, otherwise, .. }) = op.to() {
                let mut other = contents.clone();
                self.block(then, contents).and(self.block(otherwise, &mut other))?;
                contents.retain(|component, lane| other.get(component) == Some(lane));
            } else if let Some(&Until { body, continuing, .. }) = op.to() {
                [body, continuing]
                    .into_iter()
                    .for_each(|block| self.forget_overwritten(block, contents));
                self.block(body, contents).and(self.block(continuing, &mut contents.clone()))?;
            } else if self
                .components(inst)
                .any(|(component, lane)| contents.get(&component) != Some(&lane))
            {
                let message = "a register is read after another took its place";
                return Err(nanopass::internal_error(self.p.span(inst), "allocation", message));
            }
        }
        Ok(())
    }

    fn forget_overwritten(&self, block: Block, contents: &mut Contents) {
        self.p.walk(block, &mut |inst| {
            for (component, lane) in
                self.components(inst).filter(|_| self.p.op(inst).to::<Write>().is_some())
            {
                if contents.get(&component) != Some(&lane) {
                    contents.remove(&component);
                }
            }
        });
    }
}

#[test]
fn a_register_that_a_later_round_reads_cannot_be_shared() {
    let text = "nanoshade-ir 1 Sm5Virtual (compute)
        function @main() entry {
          $old = virtual u32  $new = virtual u32
          %yes = immediate [true]  write $old, [0], %yes
          until body {
            %a = read $old, [0], bool  write $new, [0], %a
            %b = read $new, [0], bool  yield %b
          }
        }";
    let module =
        nanopass::text::parse::<nanoshade_register_ir::irs::Sm5Virtual>(text, Span(1)).unwrap();
    let with = |component| {
        let homes = [0, component].map(|component| Home(0, List::from_slice(&[component])));
        check(&module, &module.function(module.entry()).locals.iter().copied().zip(homes).collect())
    };
    assert!(with(1).is_ok() && with(0).is_err());
}
