mod check;
mod lifetimes;

use crate::internal::*;
use crate::legalize_operands::{is_read_late, register};
use crate::live_ranges::Timeline;
use lifetimes::{Lifetime, Lifetimes};
use petgraph::graph::NodeIndex;
use petgraph::visit::EdgeRef;
use rustc_hash::{FxHashMap, FxHashSet};

/// Packs virtual registers into the components of the machine's own.
///
/// ```text
/// a.xy = ...;  b.x = ...;  c.x = a.x * b.x;    =>    r0.xy = ...;  r0.z = ...;  r0.x = r0.x * r0.z;
/// ```
///
/// The interference graph is never built: a scan in order of birth, which keeps when each component is taken,
/// finds what is free. The graph of moves says where each would like to be, and a move that then
/// goes nowhere is dropped. An independent checker goes over the result.
#[derive(Default)]
pub struct AllocateRegisters {
    is_aligned: bool,
    homes: InSource<Homes>,
    temps: Vec<Var>,
    virtuals: Deferred<Option<Home>>,
}

/// The number of a machine's register, and its component for each lane of a virtual one.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Home(u32, List<u8>);

impl nanopass::WithoutIds for Home {}

/// By the index of each virtual register.
type Homes = Vec<Option<Home>>;

/// The most that any profile has.
const REGISTERS: u32 = 4096;
/// Past these, a search tries as many again from where the last ended, and then a new one. So it takes constant time.
const ALWAYS_TRIED: u32 = 128;

needs!(pub Target: nanopass::Ir { Times<scalar::U32>, Temp, Read, Write });

impl<To: Target> Pass<To> for AllocateRegisters {
    fn prepare(&mut self, source: InSource<&dyn Program>) -> nanopass::Result<()> {
        let is_aligned = self.is_aligned;
        let allocate = |p| {
            let lifetimes = Lifetimes::of(p);
            let mut order: Vec<_> = lifetimes.0.node_indices().collect();
            let rivals = if is_aligned { rivals(p) } else { FxHashMap::default() };
            let limits = Limits { is_aligned, rivals, with_doubles: with_doubles(p) };
            let mut homes = scan(p, &lifetimes, &order, &limits)?;
            let last = |homes: &Homes| homes.iter().flatten().map(|home| home.0).max();
            let width = |&node: &NodeIndex| std::cmp::Reverse(lifetimes.0[node].lanes.len());
            if !is_aligned && last(&homes) > Some(0) && !order.is_sorted_by_key(width) {
                // Scalars may do better to fill the gaps that vectors leave.
                order.sort_by_cached_key(width);
                let other = scan(p, &lifetimes, &order, &limits)
                    .ok()
                    .filter(|other| last(other) < last(&homes));
                homes = other.unwrap_or(homes);
            }
            check::check(p, &homes).map(|()| homes)
        };
        self.homes = source.map(allocate).transpose()?;
        Ok(())
    }
}

/// Where virtual registers may not go, even if there is room.
struct Limits {
    is_aligned: bool,
    rivals: FxHashMap<Var, Vec<Var>>,
    with_doubles: FxHashSet<Var>,
}

fn scan(
    p: &dyn Program,
    Lifetimes(graph): &Lifetimes,
    order: &[NodeIndex],
    &Limits { is_aligned, ref rivals, ref with_doubles }: &Limits,
) -> nanopass::Result<Homes> {
    let (mut taken, mut homes) =
        (Vec::<[Timeline<()>; 4]>::new(), vec![None::<Home>; p.var_count()]);
    let mut resume = ALWAYS_TRIED;
    for &node in order {
        let Lifetime { var, lanes, .. } = &graph[node];
        let may_shift = !(is_aligned || with_doubles.contains(var)) || lanes.len() == 1;
        let rivals = rivals.get(var).map_or(&[][..], |rivals| rivals);
        let fit_in = |register: u32, wishes: &[Option<u8>]| {
            let mut rivals = rivals.iter().filter_map(|rival| homes[rival.index()].as_ref());
            let is_free = |lane: usize, component: u8| {
                (may_shift || usize::from(component) == lane)
                    && taken.get(register as usize).is_none_or(|taken| {
                        lanes[lane].iter().all(|range| taken[usize::from(component)].is_free(range))
                    })
            };
            // A scalar takes the last component, which aligned vectors need least.
            let order = if is_aligned { [3, 2, 1, 0] } else { [0, 1, 2, 3] };
            let components = fit(wishes, order, is_free)?;
            rivals.all(|rival| rival.0 != register).then_some(Home(register, components))
        };
        let beside_a_partner = graph.edges(node).find_map(|edge| {
            let Home(register, theirs) = homes[graph[edge.target()].var.index()].as_ref()?;
            let wished = |lane| {
                let pair = edge.weight().iter().find(|pair| pair.0 == lane);
                pair.map(|pair| theirs[usize::from(pair.1)])
            };
            fit_in(*register, &(0..lanes.len() as u8).map(wished).collect::<List<_>>())
        });
        let anywhere = || {
            let (used, fit_in) = (taken.len() as u32, |at| fit_in(at, &[None; 4][..lanes.len()]));
            let next = || {
                resume = if resume + 1 < used { resume + 1 } else { ALWAYS_TRIED };
                resume
            };
            let some_more = std::iter::repeat_with(next)
                .take(used.saturating_sub(ALWAYS_TRIED).min(ALWAYS_TRIED) as usize);
            (0..ALWAYS_TRIED)
                .chain(some_more)
                .chain(used..REGISTERS)
                .chain(ALWAYS_TRIED..used)
                .find_map(fit_in)
        };
        let Some(home) = beside_a_partner.or_else(anywhere) else {
            let message =
                format!("the shader needs more than the limit of {REGISTERS} temporary registers");
            return Err(Diagnostic::error(p.declared_at(*var), message));
        };
        taken.resize_with(taken.len().max(home.0 as usize + 1), Default::default);
        for (&component, lane) in home.1.iter().zip(lanes) {
            lane.iter().for_each(|range| {
                taken[home.0 as usize][usize::from(component)].insert(range.clone(), ())
            });
        }
        homes[var.index()] = Some(home);
    }
    Ok(homes)
}

/// The virtual registers that each may not share a register with in Direct3D 9: a result, and what is read late for it.
fn rivals(p: &dyn Program) -> FxHashMap<Var, Vec<Var>> {
    let mut rivals = FxHashMap::<_, Vec<_>>::default();
    let mut visit = |write: &Write| {
        let op = p.op(p.definition(write.value.def())?);
        let result = write.place.as_var()?;
        op.visit(&mut |id| {
            let value = id
                .def()
                .map(|def| def.value())
                .filter(|&value| is_read_late(p, op, value, &write.lanes));
            if let Some(operand) = value.and_then(|value| register(p, value)) {
                rivals.entry(result).or_default().push(operand);
                rivals.entry(operand).or_default().push(result);
            }
        });
        Some(())
    };
    p.walk_all(&mut |inst| _ = p.form(inst).and_then(&mut visit));
    rivals
}

/// The virtual registers that hold a double. Their lanes keep their components, so it stays in one half.
fn with_doubles(p: &dyn Program) -> FxHashSet<Var> {
    let mut found = FxHashSet::default();
    if !p.may_have::<DoubleAlu>() {
        return found;
    }
    p.walk_all(&mut |inst| {
        let Some(write) = p.op(inst).to::<Write>() else { return };
        let whole = p.made_by::<Masked>(write.value).map_or(write.value, |masked| masked.value);
        let Some(DoubleAlu { operands, .. }) = p.made_by(whole) else { return };
        let pairs = operands.iter().filter(|&&operand| p.lanes(operand) == 2);
        found.extend(pairs.filter_map(|&operand| p.made_by::<Read>(operand)?.place.as_var()));
        found.extend(write.place.as_var().filter(|_| p.lanes(whole) == 2));
    });
    found
}

/// A different free component for each lane: the one that it wishes for, or else the first in `order`.
fn fit(
    wishes: &[Option<u8>],
    order: [u8; 4],
    is_free: impl Fn(usize, u8) -> bool,
) -> Option<List<u8>> {
    let mut granted = List::new();
    for (lane, &wish) in wishes.iter().enumerate() {
        let suits = |&component: &u8| {
            let is_wanted =
                wish.map_or(!wishes.contains(&Some(component)), |wish| wish == component);
            is_wanted && is_free(lane, component) && !granted.contains(&component)
        };
        granted.push(order.into_iter().find(suits)?);
    }
    Some(granted)
}

impl<To: Target> Rule<Virtual, To> for AllocateRegisters {
    fn lower(&mut self, _: Virtual, b: &mut Lowering<Self, To>) -> Var {
        let home = |var| {
            self.homes
                .as_ref()
                .with(var)
                .ask(|(homes, var): (&Homes, Var)| homes[var.index()].clone())
        };
        self.virtuals.defer(b.source_var().and_then(home))
    }
}

impl<To: Target> Rule<Read, To> for AllocateRegisters {
    fn lower(&mut self, Read { place, lanes, scalar }: Read, b: &mut Lowering<Self, To>) -> Value {
        let (place, lanes) = self.locate(b, place, lanes);
        b.emit(Read { place, lanes, scalar })
    }
}

impl<To: Target> Rule<Write, To> for AllocateRegisters {
    fn lower(&mut self, Write { place, lanes, value }: Write, b: &mut Lowering<Self, To>) {
        let (place, lanes) = self.locate(b, place, lanes);
        let goes_nowhere =
            b.made_by::<Read>(value).is_some_and(|read| read.place == place && read.lanes == lanes);
        // An output that gets nothing is still declared, and Direct3D wants it written.
        let is_idle = b.made_by::<Undef>(value).is_some()
            && place.as_var().is_some_and(|var| b.variable_as::<Temp>(var).is_some());
        if !goes_nowhere && !is_idle {
            b.emit(Write { place, lanes, value });
        }
    }
}

impl AllocateRegisters {
    /// The pass for Direct3D 9, where lane N of a vector must be in component N.
    pub fn aligned() -> Self {
        Self { is_aligned: true, ..Self::default() }
    }

    fn locate<To: Target>(
        &mut self,
        b: &mut Builder<To>,
        place: Place,
        lanes: List<u8>,
    ) -> (Place, List<u8>) {
        let Some(Some(Home(register, components))) = self.virtuals.get(place) else {
            return (place, lanes);
        };
        for number in self.temps.len() as u32..=*register {
            let ty = b.emit(scalar::U32.times(4));
            self.temps.push(b.declare(format!("r{number}"), Temp { ty, number }));
        }
        (
            self.temps[*register as usize].into(),
            lanes.iter().map(|&lane| components[usize::from(lane)]).collect(),
        )
    }
}
