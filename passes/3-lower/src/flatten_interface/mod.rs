mod in_place;

use crate::support::arrays::{Loops, for_each};
use in_place::Part;
use nanoshade_ir::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// Gives each leaf of an entry point's signature its own input or output, of the type that Vulkan
/// wants.
///
/// ```text
/// struct V { float4 p : SV_Position; float2 uv : TEXCOORD; };        out float4 Position;  out float2 uv;
/// out V v;   body                                              =>    V v;  body;  Position = v.p;  uv = v.uv;
/// ```
///
/// A struct of plain fields is accessed in place. Any other signature becomes a local, copied in at
/// the start and out at the end or at each vertex, so that the body may index and convert it freely.
#[derive(Default)]
pub struct FlattenInterface {
    parts: Deferred<Part>,
    signatures: Vec<Flattened>,
    /// The source's inputs that are interpolated somewhere else than at the centre.
    interpolated: FxHashSet<InSource<Var>>,
    distance_counts: DistanceCounts,
    /// Variables that several leaves may share.
    distances: FxHashMap<(Direction, DistanceKind), Var>,
    built_ins: FxHashMap<(Direction, BuiltIn), Var>,
}

struct Flattened {
    local: Var,
    direction: Direction,
    per_vertex: bool,
    leaves: Vec<Connection>,
}

/// The leaf at `path` is the components of `variable` from `first` on.
struct Connection {
    path: Vec<u32>,
    variable: Var,
    first: u32,
}

needs!(pub Target: Loops { Array, Matrix, Varying, Distances, FieldOf, LaneOf, MakeStruct, ExtractField, EmitVertex, Interpolate });
runs_after!(FlattenInterface: Return);

fn interpolated(p: &dyn Program) -> Vec<Var> {
    let mut found = Vec::new();
    p.walk_all(&mut |inst| {
        found.extend(p.op(inst).to::<Interpolate>().and_then(|form| p.root(form.place)));
    });
    found
}

/// How many distances of each kind all signatures have together.
#[derive(Default)]
struct DistanceCounts(FxHashMap<(Direction, DistanceKind), u32>);

impl nanopass::WithoutIds for DistanceCounts {}

impl DistanceCounts {
    fn of(p: &dyn Program) -> Self {
        let mut counts = Self::default();
        for signature in p.globals().iter().filter_map(|&var| p.variable_as::<Signature>(var)) {
            for (_, ty, leaf) in signature.typed_leaves(p) {
                if let Leaf::Distances(kind, first) = *leaf {
                    let count = counts.0.entry((signature.direction, kind)).or_default();
                    *count = (first + p.words(ty) as u32).max(*count);
                }
            }
        }
        counts
    }
}

impl<To: Target> Pass<To> for FlattenInterface {
    const IS_ON_DEMAND: bool = true;

    fn prepare(&mut self, source: InSource<&dyn Program>) -> nanopass::Result<()> {
        self.interpolated = source.map(interpolated).each().collect();
        self.distance_counts = source.ask(DistanceCounts::of);
        Ok(())
    }

    fn promise(before: &dyn Program, after: &dyn Program) -> Result<(), String> {
        crate::support::names::parts_are_named_after_wholes(before, after)
    }

    fn function(&mut self, body: Block, b: &mut Lowering<Self, To>) -> Values {
        if !b.is_in_entry() {
            return b.splice(self, body);
        }
        self.copy_all(b, Direction::In);
        let results = b.splice(self, body);
        if b.stage() != Stage::Geometry {
            self.copy_all(b, Direction::Out);
        }
        results
    }
}

impl<To: Target> Rule<Signature, To> for FlattenInterface {
    fn lower(&mut self, signature: Signature, b: &mut Lowering<Self, To>) -> Var {
        let Signature { direction, ty, per_vertex, .. } = signature;
        let (name, mut leaves) = (b.variable_name(), Vec::new());
        for (path, ty, leaf) in signature.typed_leaves(b.program()) {
            let name = leaf_name(b.program(), &name, signature.one_vertex(b.program()), &path);
            let (variable, first) = self.connect(b, &signature, name, ty, leaf);
            leaves.push(Connection { path, variable, first });
        }
        let is_shared = direction == Direction::Out && b.stage().shares_outputs();
        let is_interpolated = b.source_var().is_some_and(|var| self.interpolated.contains(&var));
        if is_shared || signature.fits_in_place(b.program(), is_interpolated) {
            return self.parts.defer(Part {
                ty,
                leaves: leaves.into(),
                per_vertex,
                vertex: None,
                path: Vec::new(),
                first: 0,
            });
        }
        let local = b.declare(name, Local { ty });
        self.signatures.push(Flattened { local, direction, per_vertex, leaves });
        local
    }
}

impl<To: Target> Rule<EmitVertex, To> for FlattenInterface {
    fn lower(&mut self, emit: EmitVertex, b: &mut Lowering<Self, To>) {
        self.copy_all(b, Direction::Out);
        b.emit(emit);
    }
}

impl<To: Target> Rule<Interpolate, To> for FlattenInterface {
    fn lower(&mut self, interpolate: Interpolate, b: &mut Lowering<Self, To>) -> Value {
        if b.root(interpolate.place).and_then(|root| b.variable_as::<Local>(root)).is_some() {
            b.fail("interpolating a copy of an input is not supported");
        }
        b.emit(interpolate)
    }
}

impl FlattenInterface {
    /// The variable for a leaf of type `ty`, and the leaf's first component in it.
    fn connect<To: Target>(
        &mut self,
        b: &mut Builder<To>,
        of: &Signature,
        name: String,
        ty: TypeId,
        leaf: &Leaf,
    ) -> (Var, u32) {
        let &Signature { direction, per_vertex, .. } = of;
        let vertices = b.array(of.ty).filter(|_| per_vertex).and_then(|(_, length)| length.count());
        match *leaf {
            Leaf::Distances(kind, first) => {
                let (float, count) = (
                    b.emit(Scalar::F32.times(1)),
                    self.distance_counts.0.get(&(direction, kind)).copied(),
                );
                let one = maybe_array(b, float, count);
                let ty = maybe_array(b, one, vertices);
                let declare = || b.declare(name, Distances { direction, kind, ty, per_vertex });
                (*self.distances.entry((direction, kind)).or_insert_with(declare), first)
            }
            Leaf::Port(ref port) => {
                let one = vulkan_type(b, port.link, ty);
                let ty = maybe_array(b, one, vertices);
                let declare =
                    || b.declare(name, Varying { direction, ty, port: port.clone(), per_vertex });
                match port.link {
                    Link::BuiltIn(built_in) => {
                        (*self.built_ins.entry((direction, built_in)).or_insert_with(declare), 0)
                    }
                    Link::Location(_) => (declare(), 0),
                }
            }
        }
    }

    fn copy_all<To: Target>(&self, b: &mut Builder<To>, direction: Direction) {
        for Flattened { local, per_vertex, leaves, .. } in
            self.signatures.iter().filter(|of| of.direction == direction)
        {
            for leaf in leaves {
                let ends = [*local, leaf.variable].map(Place::from);
                if !per_vertex {
                    leaf.copy(b, direction, ends);
                    continue;
                }
                for_each(b, b.type_at(*local), |b, index| {
                    let ends = ends.map(|base| b.expect_element(base, index));
                    leaf.copy(b, direction, ends);
                });
            }
        }
    }
}

impl Connection {
    fn copy<To: Target>(
        &self,
        b: &mut Builder<To>,
        direction: Direction,
        [local, outside]: [Place; 2],
    ) {
        let leaf = self.path.iter().fold(local, |base, &step| match b.fields(b.type_at(base)) {
            Some(_) => b.expect_field(base, step),
            None => b.expect_nth(base, step),
        });
        copy_components(b, direction, [leaf, outside], self.first);
    }
}

/// Copies between a leaf and the components of Vulkan's variable from `first` on.
fn copy_components<To: Target>(
    b: &mut Builder<To>,
    direction: Direction,
    [leaf, outside]: [Place; 2],
    first: u32,
) {
    let transfer = |b: &mut Builder<To>, inside: Place, outside: Place| {
        let (from, to) =
            if direction == Direction::In { (outside, inside) } else { (inside, outside) };
        let value = b.load(from);
        let value = b.numeric(b.type_at(to)).map_or(value, |to| b.convert(to.scalar, value));
        b.store(to, value);
    };
    if b.type_at(leaf) == b.type_at(outside) {
        return transfer(b, leaf, outside);
    }
    for index in 0..b.words(b.type_at(leaf)) as u32 {
        let (inside, outside) = (component(b, leaf, index), component(b, outside, first + index));
        transfer(b, inside, outside);
    }
}

/// The place of one scalar in a place that holds no struct.
fn component<To: Target>(b: &mut Builder<To>, place: Place, index: u32) -> Place {
    let ty = b.type_at(place);
    let element = b.array(ty).map(|(element, _)| b.words(element) as u32);
    match element.or(b.matrix(ty).map(|matrix| matrix.rows.into())) {
        Some(words) => {
            let element = b.expect_nth(place, index / words);
            component(b, element, index % words)
        }
        None if b.words(ty) > 1 => {
            let lane = b.constant(index);
            b.expect_lane(place, lane)
        }
        None => place,
    }
}

fn maybe_array<To: Target>(b: &mut Builder<To>, element: TypeId, length: Option<u32>) -> TypeId {
    length.map_or(element, |length| b.emit(Array { element, length: Length::Fixed(length) }))
}

/// A built-in has one type. At a location, a bool travels as a `u32`.
fn vulkan_type<To: Target>(b: &mut Builder<To>, link: Link, ty: TypeId) -> TypeId {
    if let Link::BuiltIn(built_in) = link {
        let element = b.emit(built_in.ty().element);
        return maybe_array(b, element, built_in.ty().length);
    }
    match (
        b.array(ty).map(|(element, length)| (element, length.count())),
        b.matrix(ty),
        b.numeric(ty),
    ) {
        _ if Varying::fits(b.program(), link, ty) => ty,
        (Some((element, length)), ..) => {
            let element = vulkan_type(b, link, element);
            maybe_array(b, element, length)
        }
        (_, Some(matrix), _) => b.emit(Matrix { scalar: Scalar::U32, ..matrix }),
        (.., numeric) => numeric.map_or(ty, |numeric| b.emit(Scalar::U32.times(numeric.lanes))),
    }
}

/// `input.lights.0.colour`.
fn leaf_name(p: &dyn Program, signature: &str, mut ty: TypeId, path: &[u32]) -> String {
    let mut name = signature.to_owned();
    for &step in path {
        let field = p.type_as::<Struct>(ty).map(|of| &of.fields[step as usize]);
        name += &field.map_or_else(|| format!(".{step}"), |field| format!(".{}", field.name));
        ty = field.map(|field| field.ty).or(p.array(ty).map(|(element, _)| element)).unwrap_or(ty);
    }
    name
}
