use crate::combine_instructions::split_sum;
use crate::internal::*;
use crate::terms::{Arithmetic, Term, is_bool};
use nanopass::{Access, Edit, Editor, Ir, Step};
use rustc_hash::{FxHashMap, FxHashSet};

/// Reads or writes up to four neighbouring words of a buffer or of shared memory with one instruction, and does not
/// read again what was just read or written.
///
/// ```text
/// x = words[i];  y = words[i + 1];  out[0] = y;  out[1] = x;    =>    v = words[i..i + 2];  out[0..2] = v.yx;
/// ```
///
/// A merged read is where the first was, and a merged write where the last was. It touches no other words than they did.
pub fn merge_accesses<From: Ir>() -> Step<From, Sm5Ssa> {
    Step::new("merge_accesses", |module: Module<From>| {
        let module = nanopass::unbox::<Sm5Ssa>(Sm5Ssa::INFO.adopt(Box::new(module))?)?;
        let mut plan = Plan::default();
        let p: &dyn Program = &module;
        if p.may_have::<Residency>() {
            let texel = |inst| Term::of(p, p.form::<Residency>(inst)?.texel).value();
            p.walk_all(&mut |inst| plan.probed.extend(texel(inst)));
        }
        p.functions().for_each(|(_, function)| plan.search(p, function.body, Vec::new()));
        Editor::run(module, &mut plan)
    })
}

/// How many runs a later access may still join.
const OPEN: usize = 16;

/// An address without its constant bytes.
#[derive(Clone, PartialEq)]
struct Base {
    memory: Var,
    /// Which of an array of descriptors it is.
    indices: List<(u32, Option<Term>)>,
    stride: Option<u32>,
    /// The element, if it is structured, and what else is added to the bytes.
    element: Option<Term>,
    bytes: Option<Term>,
}

/// Neighbouring words, and the instructions that read them or that write them.
struct Run {
    base: Base,
    words: std::ops::Range<u32>,
    is_write: bool,
    /// Each with its first word.
    members: Vec<(Inst, u32)>,
    /// Whether more words can still join it.
    may_grow: bool,
    /// Its words, once it is emitted.
    value: Option<Value>,
}

#[derive(Default)]
struct Plan {
    runs: Vec<Run>,
    /// The run of each access, and its first word.
    accesses: FxHashMap<Inst, (usize, u32)>,
    /// The reads whose status is asked, which must stay as they are.
    probed: FxHashSet<Value>,
}

/// The base and the first word of an address, unless its memory may change at any time.
fn decompose(p: &dyn Program, address: &WordAddress) -> Option<(Base, u32)> {
    let indexed = address.memory.def().and_then(|def| p.op(p.definition(def)?).to::<Indexed>());
    let memory = indexed.map(|of| of.variable).or(address.memory.as_var())?;
    let index = |&Index { base, plus }: &Index| (base, plus.map(|plus| Term::of(p, plus)));
    let indices = indexed.iter().flat_map(|of| &of.indices).map(index).collect();
    let buffer = p.variable_as::<Buffer>(memory);
    if buffer.is_some_and(|of| {
        of.is_texture_buffer() || of.qualifiers.iter().any(Qualifier::admits_other_writers)
    }) {
        return None;
    }
    let (element, byte) = match address.stride {
        Some(_) => (Some(Term::of(p, address.position)), Term::of(p, address.byte?)),
        None => (None, Term::of(p, address.position)),
    };
    let (bytes, constant) = match byte.words() {
        Some(words) => (None, words[0]),
        None => {
            split_sum(p, &byte).map_or((Some(byte), 0), |(rest, constant)| (Some(rest), constant))
        }
    };
    (constant % 4 == 0)
        .then_some((Base { memory, indices, stride: address.stride, element, bytes }, constant / 4))
}

/// Whether two variables may be the same memory. Two writable views may be bound to one buffer.
fn may_alias(p: &dyn Program, one: Var, other: Var) -> bool {
    let is_view = |var| {
        p.variable_as::<Buffer>(var).is_some()
            && register_classes(p, var).contains(&RegisterClass::U)
    };
    one == other || is_view(one) && is_view(other)
}

/// Whether an instruction reads a texel of an image that nothing can write.
fn reads_texture(p: &dyn Program, inst: Inst) -> bool {
    let image = p.form::<Fetch>(inst).and_then(|fetch| p.type_as::<Image>(p.type_of(fetch.image)));
    image.is_some_and(|image| image.storage.is_none())
}

impl Plan {
    /// `open` are the runs whose words have not changed since.
    fn search(&mut self, p: &dyn Program, block: Block, mut open: Vec<usize>) {
        for &inst in &p.block(block).insts {
            let op = p.op(inst);
            let access = match (op.to(), op.to()) {
                (Some(LoadWords { address, .. }), _) => {
                    p.result(inst, 0).map(|def| (address, def.value(), false))
                }
                (_, Some(StoreWords { address, value })) => Some((address, *value, true)),
                _ => None,
            };
            let access = access.filter(|access| {
                !is_bool(p, access.1) && (access.2 || !self.probed.contains(&access.1))
            });
            let effects = op.effects();
            if let Some(((base, first), (_, value, is_write))) =
                access.and_then(|of| decompose(p, of.0)).zip(access)
            {
                let words = first..first + u32::from(p.lanes(value));
                self.add(
                    p,
                    Run {
                        base,
                        words,
                        is_write,
                        members: vec![(inst, first)],
                        may_grow: true,
                        value: None,
                    },
                    &mut open,
                );
            } else if !p.blocks_of(inst).is_empty() {
                open.iter().for_each(|&run| self.runs[run].may_grow = false);
                let known =
                    if op.to::<IfPhi>().is_some() { std::mem::take(&mut open) } else { Vec::new() };
                p.blocks_of(inst)
                    .into_iter()
                    .for_each(|inner| self.search(p, inner, known.clone()));
                open.clear();
            } else if !reads_texture(p, inst)
                && [effects.reads, effects.writes].iter().any(|access| match *access {
                    Access::Nothing => effects.steers,
                    Access::Place(place) => p.is_shared(place),
                    Access::Anything => true,
                })
            {
                open.clear();
            }
        }
    }

    fn add(&mut self, p: &dyn Program, new: Run, open: &mut Vec<usize>) {
        let (inst, first) = new.members[0];
        let has_it =
            |run: &Run| run.words.start <= new.words.start && new.words.end <= run.words.end;
        let span =
            |run: &Run| run.words.start.min(new.words.start)..run.words.end.max(new.words.end);
        let joins = |run: &Run| {
            let touches = span(run).len() <= (run.words.len() + new.words.len()).min(4);
            run.base == new.base
                && (!new.is_write && has_it(run)
                    || run.may_grow && run.is_write == new.is_write && touches)
        };
        let found = open.iter().rev().copied().find(|&run| joins(&self.runs[run]));
        let is_known = found.is_some_and(|run| !new.is_write && has_it(&self.runs[run]));
        open.retain(|&at| {
            let run = &mut self.runs[at];
            if !may_alias(p, run.base.memory, new.base.memory) || !(run.is_write || new.is_write) {
                return true;
            }
            let is_apart = run.base == new.base
                && (run.words.end <= new.words.start || new.words.end <= run.words.start);
            // A write may move down past what it is apart from. A read that grew would move up past this write.
            run.may_grow &= if Some(at) == found { new.is_write } else { run.is_write && is_apart };
            Some(at) == found || is_apart || !new.is_write
        });
        let at = found.unwrap_or(self.runs.len());
        self.accesses.insert(inst, (at, first));
        match self.runs.get_mut(at) {
            Some(_) if is_known => {}
            Some(run) => {
                run.words = span(run);
                run.members.push((inst, first));
            }
            None => {
                self.runs.push(new);
                open.push(at);
                open.drain(..open.len().saturating_sub(OPEN));
            }
        }
    }
}

impl Edit<Sm5Ssa> for Plan {
    fn edit(&mut self, inst: Inst, e: &mut Editor<Sm5Ssa>) {
        let Some((run, first)) = self.accesses.remove(&inst) else { return e.keep(self, inst) };
        let run = &mut self.runs[run];
        let back = first - run.words.start;
        if let Some(&LoadWords { address, ty }) = e.op(inst).to() {
            let words = *run.value.get_or_insert_with(|| {
                let (address, ty) = (
                    moved_back(e, address, back),
                    e.expect_emit(Scalar::U32.times(run.words.len() as u8)),
                );
                e.emit(LoadWords { address, ty })
            });
            let Some(Numeric { scalar, lanes }) = e.numeric(ty) else {
                return e.expected("numbers");
            };
            let own = Term::of(e.program(), words)
                .swizzled(&(back..back + u32::from(lanes)).collect::<List<_>>());
            let own = own.traced(e.program()).emit(e, scalar);
            e.replace(inst, &[own]);
        } else if let Some(&StoreWords { address, .. }) = e.op(inst).to()
            && run.members.last().is_some_and(|last| last.0 == inst)
        {
            let p = e.program();
            let word = |at: u32| {
                run.members.iter().rev().find_map(|&(member, first)| {
                    let value = Term::of(p, p.op(member).to::<StoreWords>()?.value);
                    let lane = at
                        .checked_sub(first)
                        .filter(|&lane| (lane as usize) < value.lanes.len())?;
                    Some(value.swizzled(&[lane]))
                })
            };
            let words: Vec<_> = run.words.clone().filter_map(word).collect();
            let value = Term::joined(e, &words).emit(e, Scalar::U32);
            let address = moved_back(e, address, back);
            e.emit(StoreWords { address, value });
            run.value = Some(value);
        }
    }
}

fn moved_back(b: &mut Builder<Sm5Ssa>, mut address: WordAddress, words: u32) -> WordAddress {
    if words > 0 {
        let byte = address.byte.as_mut().unwrap_or(&mut address.position);
        let terms = [Term::of(b.program(), *byte), Term::constant([(4 * words).wrapping_neg()])];
        *byte = Arithmetic { scalar: Scalar::U32, ..Arithmetic::new(AluOp::Iadd, terms) }.emit(b);
    }
    address
}
