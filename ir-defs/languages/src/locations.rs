//! Inputs and outputs that name no location, and the locations that they get.

use crate::internal::*;

/// One more than the highest location of an input or an output.
pub const LOCATION_LIMIT: u32 = 4096;

/// How many locations desktop devices have between two stages.
const DEVICE_LOCATIONS: u32 = 32;

/// Some leaves of a variable that take locations in a row. Their own count from the start of the row.
#[derive(Field, Clone, Debug)]
pub struct Run {
    /// What the stages call it. It is unique among those of one direction.
    pub key: Name,
    /// The position of its first leaf.
    #[form(named)]
    pub first: u32,
    /// How many leaves it has.
    #[form(named)]
    pub leaves: u32,
    /// How many locations it takes.
    #[form(named)]
    pub locations: u32,
    /// The location that an input names, and that the output with its key must therefore get.
    pub wanted: Option<u32>,
}

/// An input or an output that has not been given all its locations.
#[derive(Form, Clone)]
#[form(Var)]
pub struct Unplaced {
    /// In or out.
    pub direction: Direction,
    /// The type in the source.
    pub ty: TypeId,
    /// Where each part of the type goes, in order.
    pub leaves: Vec<Leaf>,
    /// The leaves that need locations.
    pub runs: Vec<Run>,
    /// Whether its outermost array is over vertices.
    pub per_vertex: bool,
}

/// An input or an output with all its locations, in the simplest form that can hold it.
#[allow(missing_docs)]
pub enum Interface {
    Varying(Varying),
    Signature(Signature),
}

impl Interface {
    /// The simplest form for a signature.
    pub fn of(p: &dyn Program, signature: Signature) -> Self {
        let Signature { direction, ty, per_vertex, .. } = signature;
        match &signature.leaves[..] {
            [Leaf::Port(port)] if Varying::fits(p, port.link, signature.one_vertex(p)) => {
                Self::Varying(Varying { direction, ty, port: port.clone(), per_vertex })
            }
            _ => Self::Signature(signature),
        }
    }
}

impl Unplaced {
    fn signature(&self) -> Signature {
        Signature {
            direction: self.direction,
            ty: self.ty,
            leaves: self.leaves.clone(),
            per_vertex: self.per_vertex,
        }
    }

    /// The same variable, at the locations that its runs have.
    pub fn at(&self, locations: &Locations) -> Signature {
        let mut signature = self.signature();
        for run in &self.runs {
            let Some(&Start { location, component }) =
                locations.0.get(&(self.direction, run.key.clone()))
            else {
                continue;
            };
            for leaf in
                signature.leaves.iter_mut().skip(run.first as usize).take(run.leaves as usize)
            {
                if let Leaf::Port(Port { link: Link::Location(own), decorations }) = leaf {
                    *own = own.saturating_add(location);
                    let before = decorations
                        .iter()
                        .take_while(|said| {
                            !matches!(said, Decoration::Stream(_) | Decoration::Member(..))
                        })
                        .count();
                    decorations.splice(before..before, component.map(Decoration::Component));
                }
            }
        }
        signature
    }
}

impl Declaration for Unplaced {
    fn ty(&self) -> TypeId {
        self.ty
    }

    fn check(&self, p: &dyn Program) -> Checked {
        self.signature().check(p)
    }

    fn is_shared(&self, p: &dyn Program) -> bool {
        self.signature().is_shared(p)
    }

    fn allocate(&self, m: &mut Machine) -> Result<Address, Trap> {
        let locations = Locations::of(&[m.program]).map_err(|error| Trap::Limit(error.message))?;
        self.at(&locations[0]).allocate(m)
    }
}

#[derive(Clone, Copy)]
struct Start {
    location: u32,
    component: Option<u32>,
}

/// Where each run of one stage starts.
#[derive(Default)]
pub struct Locations(FxHashMap<(Direction, Name), Start>);

/// Some locations in a row, whose last components are free.
struct Room {
    first: u32,
    count: u32,
    used: u32,
    /// What all that share a location must have in common.
    kind: (Scalar, Vec<Decoration>),
}

impl Locations {
    /// Those of each stage of a program. An input follows the output with its key in the stage before.
    /// Anything else takes the next locations that no declaration names.
    pub fn of(stages: &[&dyn Program]) -> nanopass::Result<Vec<Self>> {
        let mut all: Vec<Self> = Vec::new();
        for (position, &p) in stages.iter().enumerate() {
            let (mut own, next) = (Self::default(), stages.get(position + 1).copied());
            let before = all
                .last()
                .into_iter()
                .flat_map(|before| &before.0)
                .filter(|((direction, _), _)| *direction == Direction::Out);
            own.0.extend(before.map(|((_, key), &start)| ((Direction::In, key.clone()), start)));
            for (_, _, run) in next.into_iter().flat_map(|next| runs(next, Direction::In)) {
                own.0.extend(run.wanted.map(|location| {
                    ((Direction::Out, run.key.clone()), Start { location, component: None })
                }));
            }
            own.number(p, Direction::In, None)?;
            let mut apart = Self(own.0.clone());
            // OpenGL counts components, so where a device would run out of locations, narrow outputs share them.
            if apart.number(p, Direction::Out, None)? > DEVICE_LOCATIONS && next.is_some() {
                own.number(p, Direction::Out, next.map(|next| next.stage()))?;
                apart = own;
            }
            all.push(apart);
        }
        Ok(all)
    }

    /// Places the runs that have no start yet, and gives the first location after them. With the stage
    /// that they are `packed_for`, they may share locations.
    fn number(
        &mut self,
        p: &dyn Program,
        direction: Direction,
        packed_for: Option<Stage>,
    ) -> nanopass::Result<u32> {
        if runs(p, direction).next().is_none() {
            return Ok(0);
        }
        let (mut taken, mut next, mut rooms) =
            (named_locations(p, direction), 0u32, Vec::<Room>::new());
        for (_, _, run) in runs(p, direction) {
            let start = self.0.get(&(direction, run.key.clone())).map(|start| start.location);
            taken.extend(
                start
                    .into_iter()
                    .flat_map(|first| (first..).take(run.locations.min(LOCATION_LIMIT) as usize)),
            );
        }
        for (var, unplaced, run) in runs(p, direction) {
            if self.0.contains_key(&(direction, run.key.clone())) {
                continue;
            }
            let narrow = packed_for.and_then(|stage| Narrow::of(p, unplaced, stage));
            let fits = |room: &&mut Room| {
                narrow.as_ref().is_some_and(|of| {
                    of.can_move
                        && room.kind == of.kind
                        && room.count >= run.locations
                        && room.used + of.lanes <= 4
                })
            };
            let start = if let Some(room) = rooms.iter_mut().find(fits) {
                let component = Some(room.used);
                room.used += narrow.map_or(0, |of| of.lanes);
                Start { location: room.first, component }
            } else {
                let is_within = |first: u32| first.saturating_add(run.locations) <= LOCATION_LIMIT;
                while is_within(next)
                    && let Some(named) =
                        (next..next + run.locations).rfind(|location| taken.contains(location))
                {
                    next = named + 1;
                }
                if !is_within(next) {
                    let message = format!(
                        "the location is too high: the limit is {LOCATION_LIMIT} locations"
                    );
                    return Err(Diagnostic::error(p.declared_at(var), message));
                }
                rooms.extend(narrow.map(|of| Room {
                    first: next,
                    count: run.locations,
                    used: of.lanes,
                    kind: of.kind,
                }));
                next += run.locations;
                Start { location: next - run.locations, component: None }
            };
            self.0.insert((direction, run.key.clone()), start);
        }
        Ok(next)
    }
}

/// An output that leaves some components of its locations free.
struct Narrow {
    lanes: u32,
    kind: (Scalar, Vec<Decoration>),
    /// Whether it may start at a later component.
    can_move: bool,
}

impl Narrow {
    fn of(p: &dyn Program, unplaced: &Unplaced, next: Stage) -> Option<Self> {
        use Decoration::*;
        let ([Leaf::Port(port)], ty) = (&unplaced.leaves[..], unplaced.signature().one_vertex(p))
        else {
            return None;
        };
        let Numeric { scalar, lanes } =
            p.numeric(p.innermost(ty)).filter(|of| of.lanes < 4 && of.scalar != Scalar::F64)?;
        let interpolation = port
            .decorations
            .iter()
            .filter(|said| matches!(said, Flat | NoPerspective | Centroid | Sample));
        // `spirv-val` allows a component on one level of arrays, and the vertices of a primitive are one.
        let is_per_vertex = !port.decorations.contains(&Patch) && next != Stage::Fragment;
        let can_move =
            p.array(ty).is_none_or(|(element, _)| !is_per_vertex && p.array(element).is_none());
        Some(Self {
            lanes: lanes.into(),
            kind: (scalar, interpolation.cloned().collect()),
            can_move,
        })
    }
}

fn runs(p: &dyn Program, direction: Direction) -> impl Iterator<Item = (Var, &Unplaced, &Run)> {
    let variables =
        p.globals().iter().filter_map(|&var| Some((var, p.variable_as::<Unplaced>(var)?)));
    let wanted = variables.filter(move |(_, unplaced)| unplaced.direction == direction);
    wanted.flat_map(|(var, unplaced)| unplaced.runs.iter().map(move |run| (var, unplaced, run)))
}

/// The locations that the source names.
fn named_locations(p: &dyn Program, direction: Direction) -> FxHashSet<u32> {
    let mut named = FxHashSet::default();
    for &var in p.globals() {
        let (signature, runs) = match (
            p.variable_as::<Varying>(var),
            p.variable_as::<Unplaced>(var),
            p.variable_as::<Signature>(var),
        ) {
            (Some(&Varying { direction, ty, ref port, per_vertex }), ..) => (
                Signature { direction, ty, leaves: vec![Leaf::Port(port.clone())], per_vertex },
                &[][..],
            ),
            (_, Some(unplaced), _) => (unplaced.signature(), &unplaced.runs[..]),
            (.., Some(signature)) => (signature.clone(), &[][..]),
            _ => continue,
        };
        let open: FxHashSet<_> =
            runs.iter().flat_map(|run| (run.first..).take(run.leaves as usize)).collect();
        for (at, (_, ty, leaf)) in
            (0..).zip(signature.typed_leaves(p)).filter(|_| signature.direction == direction)
        {
            if let Leaf::Port(port @ Port { link: Link::Location(first), .. }) = leaf
                && !open.contains(&at)
            {
                let count =
                    Varying { direction, ty, port: port.clone(), per_vertex: false }.locations(p);
                named.extend(*first..first.saturating_add(count).min(LOCATION_LIMIT));
            }
        }
    }
    named
}
