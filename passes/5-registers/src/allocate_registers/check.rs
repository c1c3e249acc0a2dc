//! Checks an allocation, and knows nothing of how it was made.
//!
//! It follows what each of the machine's components holds on every path. A read is right if its
//! component still holds the lane that it asks for.

use super::Homes;
use crate::internal::*;
use crate::live_ranges::touched;

/// The lane of a virtual register that is in each component. One that paths disagree on has none.
type Contents = Vec<Option<(Var, u8)>>;

pub fn check(p: &dyn Program, homes: &Homes) -> nanopass::Result<()> {
    let mut checker = Checker { p, homes, at_breaks: None };
    let count = homes.iter().flatten().map(|home| 4 * (home.0 as usize + 1)).max().unwrap_or(0);
    p.functions().try_for_each(|(_, function)| checker.block(function.body, &mut vec![None; count]))
}

fn keep_common(contents: &mut Contents, other: &Contents) {
    std::iter::zip(contents, other)
        .filter(|(own, other)| **own != **other)
        .for_each(|(own, _)| *own = None);
}

struct Checker<'a> {
    p: &'a dyn Program,
    homes: &'a Homes,
    /// What all the `break`s so far of the innermost loop agree on.
    at_breaks: Option<Contents>,
}

impl Checker<'_> {
    /// Each component that an instruction reads or writes, with the lane that it means.
    fn components(&self, inst: Inst) -> impl Iterator<Item = (usize, (Var, u8))> {
        touched(self.p, inst).into_iter().flat_map(|(var, lanes)| {
            let home = self.homes[var.index()].as_ref();
            let component = move |lane| {
                home.map(|home| 4 * home.0 as usize + usize::from(home.1[usize::from(lane)]))
            };
            lanes.iter().filter_map(move |&lane| Some((component(lane)?, (var, lane))))
        })
    }

    fn block(&mut self, block: Block, contents: &mut Contents) -> nanopass::Result<()> {
        for &inst in &self.p.block(block).insts {
            let p = self.p;
            if p.form::<Write>(inst).is_some() {
                self.components(inst)
                    .for_each(|(component, lane)| contents[component] = Some(lane));
            } else if let Some(&If { then, otherwise, .. }) = p.form(inst) {
                let mut other = contents.clone();
                self.block(then, contents).and(self.block(otherwise, &mut other))?;
                if self.p.block(then).diverges {
                    *contents = other;
                } else if !self.p.block(otherwise).diverges {
                    keep_common(contents, &other);
                }
            } else if p.form::<Break>(inst).is_some() {
                keep_common(self.at_breaks.get_or_insert_with(|| contents.clone()), contents);
            } else if let Some(&Loop { body, continuing, .. }) = p.form(inst) {
                let (blocks, outer) = ([body, continuing], self.at_breaks.take());
                blocks.into_iter().for_each(|block| self.forget_overwritten(block, contents));
                blocks.into_iter().try_for_each(|block| self.block(block, contents))?;
                let left = std::mem::replace(&mut self.at_breaks, outer);
                *contents = left.unwrap_or_else(|| vec![None; contents.len()]);
            } else if let Some(&Until { body, continuing, .. }) = p.form(inst) {
                [body, continuing]
                    .into_iter()
                    .for_each(|block| self.forget_overwritten(block, contents));
                self.block(body, contents).and(self.block(continuing, &mut contents.clone()))?;
            } else if self
                .components(inst)
                .any(|(component, lane)| contents[component] != Some(lane))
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
                self.p.form::<Write>(inst).iter().flat_map(|_| self.components(inst))
            {
                contents[component].take_if(|held| *held != lane);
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
        let homes =
            [0, component].map(|component| Some(super::Home(0, List::from_slice(&[component]))));
        check(&module, &homes.into())
    };
    assert!(with(1).is_ok() && with(0).is_err());
}
