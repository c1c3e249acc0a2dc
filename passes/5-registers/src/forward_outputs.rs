use crate::internal::*;
use crate::live_ranges::{Access, Accesses, touched};
use crate::mask_results::some_lanes;
use crate::terms::Register;
use nanopass::{Edit, Editor, Step};
use nanoshade_analyze::Dominance;
use rustc_hash::{FxHashMap, FxHashSet};

/// Writes to an output what is only computed to be moved there, even from inside branches and loops.
///
/// ```text
/// if (c) t = a * b; else t = d;  output = t;    =>    if (c) output = a * b; else output = d;
/// ```
///
/// An output that is given nothing defined is not written at all.
pub fn forward_outputs() -> Step<Sm5Virtual, Sm5Virtual> {
    Step::new("forward_outputs", |module| {
        let mut plan = Plan::of(&module);
        carry_out(module, plan.0.is_empty(), &mut plan)
    })
}

/// The component of an output that a lane stands for, and the position of the last write that must come before all of its own.
#[derive(Clone)]
struct Target {
    register: Register,
    component: u8,
    floor: Option<u32>,
}

/// For each write to an output: its register, and each component that it still has to write, with the lane of its value.
struct Plan(FxHashMap<Inst, (Register, Vec<(u8, u8)>)>);

impl Plan {
    fn of(p: &dyn Program) -> Self {
        let (mut plan, mut writes) = (FxHashMap::default(), Vec::new());
        let is_output = |&var: &Var| memory::direction(p, var) == Some(Direction::Out);
        // A geometry shader hands its outputs on more than once.
        if p.stage() == Stage::Geometry || !p.globals().iter().any(is_output) {
            return Self(plan);
        }
        let tree = Dominance::of(p);
        let (accesses, mut targets) =
            (Accesses::of(p, &tree), FxHashMap::<(Var, u8), Vec<Target>>::default());
        let (mut last_writes, mut last_jump, mut read) =
            (FxHashMap::default(), None, FxHashSet::default());
        p.walk_all(&mut |inst| {
            let op = p.op(inst);
            last_jump = op.jump().map_or(last_jump, |_| Some(tree.position(inst)));
            read.extend(op.to::<Read>().and_then(|of| p.root(of.place)).filter(is_output));
            let Some(write) = op.to::<Write>() else { return };
            let Some(register) = Register::at(p, write.place) else { return };
            let earlier = |&lane| match is_output(&register.0) {
                true => last_writes.insert((register, lane), tree.position(inst)).max(last_jump),
                false => last_writes.insert((register, lane), tree.position(inst)),
            };
            writes.push((
                inst,
                write,
                write.lanes.iter().map(earlier).collect::<List<_>>(),
                register,
            ));
        });
        // A hull shader may read what it has written.
        writes.retain(|(.., register)| !read.contains(&register.0));
        for (inst, write, earlier, own) in writes.into_iter().rev() {
            let target = |(&component, floor): (&u8, Option<u32>)| match memory::direction(p, own.0)
            {
                Some(_) => Some(vec![Target { register: own, component, floor }]),
                None => Some(
                    targets
                        .get(&(own.0, component))?
                        .iter()
                        .map(|to| Target { floor: floor.max(to.floor), ..to.clone() })
                        .collect(),
                ),
            };
            let Some(to) =
                write.lanes.iter().zip(earlier).map(target).collect::<Option<Vec<Vec<_>>>>()
            else {
                continue;
            };
            let floor = to.iter().flatten().map(|to| to.floor).max().flatten();
            let mut left = all_lanes(to.len() as u8);
            if let Some((source, lanes)) =
                p.definition(write.value.def()).and_then(|read| touched(p, read))
            {
                let all = |at: u8| accesses.to(source, lanes[usize::from(at)]);
                let is_free = |&at: &u8| is_only_moved(p, &tree, all(at), inst, floor);
                let mut free: List<_> = left.iter().copied().filter(is_free).collect();
                // An instruction has one destination, so the lanes that it writes go together.
                for _ in 0..lanes.len() {
                    let going: List<_> = free.iter().map(|&at| lanes[usize::from(at)]).collect();
                    let goes = |access: &Access| {
                        touched(p, access.inst)
                            .is_some_and(|of| of.1.iter().all(|lane| going.contains(lane)))
                    };
                    free.retain(|at| all(*at).iter().filter(|access| access.is_write).all(goes));
                }
                left.retain(|at| !free.contains(at));
                for at in free.into_iter().map(usize::from) {
                    targets.entry((source, lanes[at])).or_default().extend(to[at].iter().cloned());
                }
            } else if p.made_by::<Undef>(write.value).is_some() {
                left.clear();
            }
            let components = left
                .into_iter()
                .flat_map(|at| to[usize::from(at)].iter().map(move |to| (to.component, at)));
            plan.insert(inst, (to[0][0].register, components.collect()));
        }
        Self(plan)
    }
}

/// Whether a move is all that reads a lane, and all its writes are between `floor` and that move, within the move's block.
fn is_only_moved(
    p: &dyn Program,
    tree: &Dominance,
    accesses: &[Access],
    mover: Inst,
    floor: Option<u32>,
) -> bool {
    let (writes, reads) =
        accesses.split_at(accesses.iter().take_while(|access| access.is_write).count());
    let may_write =
        |access: &Access| p.op(access.inst).to().is_some_and(|write| may_write_outputs(p, write));
    let start = p.block(tree.block(mover)).insts.first().map(|&first| tree.position(first));
    reads.iter().all(|read| !read.is_write && read.inst == reads[0].inst)
        && writes.iter().all(may_write)
        && writes.first().is_some_and(|first| Some(first.position) > floor.max(start))
}

/// Any result can go to an output. But stepping a counter down reads its own.
pub fn may_write_outputs(p: &dyn Program, write: &Write) -> bool {
    p.made_by::<AtomicWord>(write.value).is_none()
}

impl Edit<Sm5Virtual> for Plan {
    fn edit(&mut self, inst: Inst, e: &mut Editor<Sm5Virtual>) {
        match self.0.remove(&inst).zip(e.op(inst).to::<Write>().map(|write| write.value)) {
            Some(((register, components), value)) if !components.is_empty() => {
                let (lanes, wanted): (_, List<_>) = components.into_iter().unzip();
                let (place, value) = (register.place(e), some_lanes(e, value, &wanted));
                e.emit(Write { place, lanes, value });
            }
            Some(_) => {}
            None => e.keep(self, inst),
        }
    }
}
