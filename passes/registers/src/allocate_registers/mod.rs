mod check;
mod lifetimes;

use crate::internal::*;
use lifetimes::{Lifetime, Lifetimes};
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashMap;

/// Packs virtual registers into the components of the machine's own.
///
/// ```text
/// a.xy = ...;  b.x = ...;  c.x = a.x * b.x;    =>    r0.xy = ...;  r0.z = ...;  r0.x = r0.x * r0.z;
/// ```
///
/// A lifetime is one interval, so the interference graph is never built: a scan in order of birth
/// finds what is free. The graph of moves says where each would like to be, and a move that then
/// goes nowhere is dropped. An independent checker goes over the result.
#[derive(Default)]
pub struct AllocateRegisters {
    homes: Homes,
    temps: Vec<Var>,
    virtuals: Deferred<Option<Home>>,
}

/// The number of a machine's register, and its component for each lane of a virtual one.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Home(u32, List<u8>);

type Homes = FxHashMap<Var, Home>;

/// The most that any profile has.
const REGISTERS: usize = 4096;

needs!(pub Target: nanopass::Ir { Numeric, Temp, Read, Write });

impl<To: Target> Pass<To> for AllocateRegisters {
    fn prepare(&mut self, source: &dyn Program) -> nanopass::Result<()> {
        self.homes = scan(source, &Lifetimes::of(source))?;
        check::check(source, &self.homes)
    }
}

fn scan(p: &dyn Program, Lifetimes(graph): &Lifetimes) -> nanopass::Result<Homes> {
    // For each component, the position from which it is free.
    let (mut free_from, mut homes) = (Vec::<[u32; 4]>::new(), Homes::default());
    for node in graph.node_indices() {
        let Lifetime { var, birth, deaths } = &graph[node];
        let is_free = |register: usize, component: u8| {
            free_from.get(register).is_none_or(|from| from[usize::from(component)] <= *birth)
        };
        let beside_a_partner = graph.edges(node).find_map(|edge| {
            let Home(register, theirs) = homes.get(&graph[edge.target()].var)?;
            let wished = |lane| {
                edge.weight()
                    .iter()
                    .find(|pair| pair.0 == lane)
                    .map(|pair| theirs[usize::from(pair.1)])
            };
            let wishes: List<_> = (0..deaths.len() as u8).map(wished).collect();
            fit(&wishes, |component| is_free(*register as usize, component))
                .map(|lanes| Home(*register, lanes))
        });
        let anywhere = || {
            let wishes = List::from_elem(None, deaths.len());
            (0..REGISTERS).find_map(|at| {
                Some(Home(at as u32, fit(&wishes, |component| is_free(at, component))?))
            })
        };
        let Some(home) = beside_a_partner.or_else(anywhere) else {
            let message =
                format!("the shader needs more than the limit of {REGISTERS} temporary registers");
            return Err(Diagnostic::error(p.declared_at(*var), message));
        };
        free_from.resize(free_from.len().max(home.0 as usize + 1), [0; 4]);
        home.1
            .iter()
            .zip(deaths)
            .for_each(|(&at, &death)| free_from[home.0 as usize][usize::from(at)] = death + 1);
        homes.insert(*var, home);
    }
    Ok(homes)
}

/// A different free component for each lane: the one that it wishes for, or else the lowest.
fn fit(wishes: &[Option<u8>], is_free: impl Fn(u8) -> bool) -> Option<List<u8>> {
    let mut spare =
        (0..4).filter(|&component| is_free(component) && !wishes.contains(&Some(component)));
    let grant = |(lane, &wish): (usize, &Option<u8>)| match wish {
        Some(component) => {
            (is_free(component) && !wishes[..lane].contains(&wish)).then_some(component)
        }
        None => spare.next(),
    };
    wishes.iter().enumerate().map(grant).collect()
}

impl<To: Target> Rule<Virtual, To> for AllocateRegisters {
    fn lower(&mut self, _: Virtual, b: &mut Lowering<Self, To>) -> Var {
        self.virtuals.defer(b.source_var().and_then(|var| self.homes.remove(&var)))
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
            let ty = b.emit(Scalar::U32.times(4));
            self.temps.push(b.declare(format!("r{number}"), Temp { ty, number }));
        }
        (
            self.temps[*register as usize].into(),
            lanes.iter().map(|&lane| components[usize::from(lane)]).collect(),
        )
    }
}
