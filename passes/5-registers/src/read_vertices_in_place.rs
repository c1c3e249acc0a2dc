use crate::combine_instructions::fold_or_emit;
use crate::internal::*;
use crate::tabulate_constants::{Contents, contents};
use crate::terms::{Arithmetic, Origin, Register, Term};
use nanopass::{Edit, Editor, Step};
use rustc_hash::{FxHashMap, FxHashSet};

/// Indexes the vertices of an input itself, in place of a local array that is a copy of them.
///
/// ```text
/// a[0] = v[0][1];  a[1] = v[1][1];  use(a[i])    =>    use(v[i][1])
/// ```
///
/// HLSL passes a patch or a primitive by value, so every shader that takes one starts with such copies. An
/// array that is then never read is not written either.
pub fn read_vertices_in_place() -> Step<Sm5Ssa, Sm5Ssa> {
    Step::new("read_vertices_in_place", |module| {
        let (p, mut read): (&dyn Program, _) = (&module, FxHashSet::default());
        p.walk_all(&mut |inst| {
            read.extend(p.op(inst).to::<Read>().and_then(|of| p.root(of.place)))
        });
        let copies = contents(p)
            .into_iter()
            .filter_map(|(array, known)| Some((array, original(p, array, known?)?)));
        let mut reader = Reader { originals: copies.collect(), read };
        let mut module = Editor::run(module, &mut reader)?;
        nanopass::remove_dead_code(&mut module);
        Ok(module)
    })
}

struct Original {
    input: Var,
    /// The registers of each vertex, if the input is an array for each.
    rows: Option<u32>,
    /// Its component for each lane of the copy.
    components: [u8; 4],
}

/// The input that an array is a copy of. Arrays of arrays are flat by now.
fn original(p: &dyn Program, array: Var, known: Contents) -> Option<Original> {
    let Origin::Register(Register(input, _)) = known.values().next()?.origin else { return None };
    let varying = p.variable_as::<Varying>(input).filter(|varying| varying.per_vertex)?;
    let length = |ty| p.array(ty).and_then(|(_, length)| length.count());
    let (rows, mut components) =
        (length(varying.one_vertex(p)).filter(|&rows| rows > 0), [None; 4]);
    // The registers of a system value cannot be indexed.
    let is_system =
        |said: &Decoration| matches!(said, Decoration::Semantic(name) if name.starts_with("SV_"));
    let is_data = matches!(varying.port.link, Link::Location(_))
        && !varying.port.decorations.iter().any(is_system);
    let fits = length(p.type_at(array))
        <= length(p.type_at(input)).map(|vertices| vertices.saturating_mul(rows.unwrap_or(1)));
    let is_copied = |((element, lane), term): ((u32, u8), Term)| {
        let indices = rows.map_or(List::from_slice(&[element]), |rows| {
            List::from_slice(&[element / rows, element % rows])
        });
        let component = term.lanes[0] as u8;
        term.origin == Origin::Register(Register(input, indices))
            && *components[usize::from(lane)].get_or_insert(component) == component
    };
    (fits && (rows.is_none() || is_data) && known.into_iter().all(is_copied)).then(|| Original {
        input,
        rows,
        components: components.map(Option::unwrap_or_default),
    })
}

/// The vertex and the row of an element of the copy.
fn divided(b: &mut Builder<Sm5Ssa>, Index { base, plus }: Index, rows: u32) -> List<Index> {
    let plus = plus.map_or(Term::constant([0]), |plus| Term::of(b.program(), plus));
    let element = fold_or_emit(b, &Arithmetic::new(AluOp::Iadd, [plus, Term::constant([base])]));
    let part =
        |op| match fold_or_emit(b, &Arithmetic::new(op, [element.clone(), Term::constant([rows])]))
        {
            Term { origin: Origin::Constant, lanes, .. } => Index { base: lanes[0], plus: None },
            computed => Index { base: 0, plus: Some(computed.emit(b, Scalar::U32)) },
        };
    [AluOp::Udiv, AluOp::Urem].into_iter().map(part).collect()
}

struct Reader {
    originals: FxHashMap<Var, Original>,
    read: FxHashSet<Var>,
}

impl Edit<Sm5Ssa> for Reader {
    fn edit(&mut self, inst: Inst, e: &mut Editor<Sm5Ssa>) {
        let (p, op) = (e.program(), e.op(inst));
        if let Some(Read { place, lanes, scalar }) = op.to().cloned()
            && let Some(element) =
                place.def().and_then(|def| p.op(p.definition(def)?).to::<Indexed>())
            && let Some(&Original { input, rows, components }) =
                self.originals.get(&element.variable)
            && let [index] = element.indices[..]
        {
            let indices = rows.map_or(List::from_slice(&[index]), |rows| divided(e, index, rows));
            let place = e.emit(Indexed { variable: input, indices });
            let value = e.emit(Read {
                place,
                lanes: lanes.iter().map(|&lane| components[usize::from(lane)]).collect(),
                scalar,
            });
            return e.replace(inst, &[value]);
        }
        let array = op
            .to::<Write>()
            .and_then(|write| p.root(write.place))
            .filter(|&var| p.variable_as::<InMemory>(var).is_some());
        if array
            .is_none_or(|array| self.read.contains(&array) && !self.originals.contains_key(&array))
        {
            e.keep(self, inst);
        }
    }
}
