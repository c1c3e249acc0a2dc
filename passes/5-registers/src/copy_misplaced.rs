use crate::internal::*;
use nanopass::{Edit, Editor, Step};
use placement::{is_misplaced_result, misplaced_operands};
use rustc_hash::FxHashMap;

/// Moves an operand or a result through a register of its own, where its instruction cannot reach it.
///
/// ```text
/// r.yz = dadd(a.xw, b.xy)    =>    t.xy = a.xw;  u.xy = dadd(t.xy, b.xy);  r.yz = u.xy;
/// ```
///
/// A double must be in one half of a register, and only a move converts to or from a minimum precision.
pub fn copy_misplaced() -> Step<Sm5Virtual, Sm5Legal> {
    let step = Step::new("copy_misplaced", |module| {
        let (mut plan, p): (_, &dyn Program) = (Plan::default(), &module);
        let is_plain = !placement::has_limits(p);
        if !is_plain {
            p.functions().for_each(|(_, function)| plan.search(p, function.body));
        }
        carry_out(module, is_plain, &mut plan)
    });
    step.establishing()
}

#[derive(Default)]
struct Plan {
    /// The operands to copy before each instruction of the IR. It is the first that belongs to one of the
    /// machine's, since no write may come between that one's operands.
    operands: FxHashMap<Inst, Values>,
    copies: FxHashMap<Value, Place>,
}

impl Plan {
    fn search(&mut self, p: &dyn Program, block: Block) {
        let mut start = None;
        for &inst in &p.block(block).insts {
            let (first, misplaced) = (*start.get_or_insert(inst), misplaced_operands(p, inst));
            if !misplaced.is_empty() {
                self.operands.entry(first).or_default().extend(misplaced);
            }
            p.blocks_of(inst).into_iter().for_each(|inner| self.search(p, inner));
            start = start.filter(|_| p.results(inst).len() > 0);
        }
    }
}

/// Emits a read again, with the reads of its indices.
fn read_again(b: &mut Builder<Sm5Virtual>, value: Value) -> Value {
    let Some(mut read) = b.made_by::<Read>(value).cloned() else { return b.expected("a read") };
    read.place = place_again(b, read.place);
    b.emit(read)
}

fn place_again(b: &mut Builder<Sm5Virtual>, place: Place) -> Place {
    let indexed = place.def().and_then(|def| b.made_by::<Indexed>(def.value()));
    let Some(mut indexed) = indexed.cloned() else { return place };
    for index in indexed.indices.iter_mut().filter_map(|index| index.plus.as_mut()) {
        *index = read_again(b, *index);
    }
    b.emit(indexed)
}

fn copy(b: &mut Builder<Sm5Virtual>, value: Value) -> Place {
    let lanes = b.lanes(value);
    let ty = b.emit(scalar::U32.times(lanes));
    let place = b.declare("v", Virtual { ty }).into();
    b.emit(Write { place, lanes: all_lanes(lanes), value });
    place
}

impl Edit<Sm5Virtual> for Plan {
    fn edit(&mut self, inst: Inst, e: &mut Editor<Sm5Virtual>) {
        for operand in self.operands.remove(&inst).into_iter().flatten() {
            let value = read_again(e, operand);
            self.copies.insert(operand, copy(e, value));
        }
        let (result, op) = (e.result(inst, 0), e.op(inst));
        if let Some((place, read)) =
            result.and_then(|def| self.copies.remove(&def.value())).zip(op.to::<Read>())
        {
            let read =
                Read { place, lanes: all_lanes(read.lanes.len() as u8), scalar: read.scalar };
            let value = e.emit(read);
            e.replace(inst, &[value]);
        } else if let Some(write) =
            op.to::<Write>().filter(|write| is_misplaced_result(e.program(), write)).cloned()
        {
            let (whole, lanes) = match e.made_by(write.value) {
                Some(Masked { value, lanes }) => (*value, lanes.clone()),
                None => (write.value, all_lanes(e.lanes(write.value))),
            };
            let (scalar, place) =
                (e.numeric_of(whole).map_or(Scalar::U32, |ty| ty.scalar), copy(e, whole));
            let (to, value) = (place_again(e, write.place), e.emit(Read { place, lanes, scalar }));
            e.emit(Write { place: to, value, ..write });
        } else {
            e.keep(self, inst);
        }
    }
}
