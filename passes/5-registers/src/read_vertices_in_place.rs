use crate::combine_instructions::{fold_or_emit, split_sum};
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
        Editor::run(module, &mut reader)
    })
    .tidied()
}

/// No stage has more inputs for a vertex.
const ROWS: u32 = 32;

struct Original {
    /// The inputs of each vertex that the array holds in turn. An array of arrays is flat by now.
    rows: Vec<Var>,
    /// Their component for each lane of the copy.
    components: [u8; 4],
}

fn original(p: &dyn Program, array: Var, known: Contents) -> Option<Original> {
    let length = |var| p.array(p.type_at(var)).and_then(|(_, length)| length.count());
    let Origin::Register(Register(any, _)) = known.values().next()?.origin else { return None };
    let (elements, vertices) = (length(array)?, length(any)?);
    let count = elements
        .checked_div(vertices)
        .filter(|&count| (1..=ROWS).contains(&count) && elements % vertices == 0)?;
    let (mut rows, mut components) = (vec![None; count as usize], [None; 4]);
    for ((element, lane), term) in known {
        let Origin::Register(Register(input, indices)) = term.origin else { return None };
        let component = term.lanes[0] as u8;
        let is_copied = p.variable_as::<Varying>(input).is_some_and(|of| of.per_vertex)
            && p.type_at(input) == p.type_at(any)
            && indices[..] == [element / count]
            && *rows[(element % count) as usize].get_or_insert(input) == input
            && *components[usize::from(lane)].get_or_insert(component) == component;
        is_copied.then_some(())?;
    }
    let rows: Vec<_> = rows.into_iter().collect::<Option<_>>()?;
    (count == 1 || ReadRow::fits(p, &rows))
        .then(|| Original { rows, components: components.map(Option::unwrap_or_default) })
}

/// The number of the invocation and a constant, if an index is that number times `rows`, plus the constant.
/// No other factor is sure not to overflow.
fn own_vertex(p: &dyn Program, index: &Term, rows: u32, base: u32) -> Option<(Term, u32)> {
    let (product, more) = split_sum(p, index).unwrap_or((*index, 0));
    let made = Arithmetic::of(p, product.maker(p)?)?.swizzled(p, &product.lanes);
    let [id, factor] = made.operands[..] else { return None };
    let is_id = matches!(id.origin, Origin::Register(Register(var, _)) if is_invocation_id(p, var));
    (made.is(AluOp::Imul) && factor.is_all(rows) && is_id && id.is_plain() && more < 1 << 16)
        .then_some((id, base.checked_add(more)?))
}

impl Original {
    /// What a read of one element of the copy gives.
    fn read(&self, b: &mut Builder<Sm5Ssa>, Index { base, plus }: Index, copy: &Read) -> Value {
        let lanes: List<_> =
            copy.lanes.iter().map(|&lane| self.components[usize::from(lane)]).collect();
        let read = |b: &mut Builder<Sm5Ssa>, variable, vertex| {
            let place = b.emit(Indexed { variable, indices: List::from_slice(&[vertex]) });
            b.emit(Read { place, lanes: lanes.clone(), scalar: copy.scalar })
        };
        let (count, first) = (self.rows.len() as u32, self.rows[0]);
        let Some(plus) = plus else {
            return read(b, self.rows[(base % count) as usize], Index { base: base / count, plus });
        };
        if count == 1 {
            return read(b, first, Index { base, plus: Some(plus) });
        }
        let with = |b: &mut Builder<Sm5Ssa>, op, left: &Term, right| {
            fold_or_emit(b, &Arithmetic::new(op, [*left, Term::constant([right])]))
        };
        let plus = Term::of(b.program(), plus);
        if let Some((id, element)) = own_vertex(b.program(), &plus, count, base) {
            let vertex = Index { base: element / count, plus: Some(id.emit(b, Scalar::U32)) };
            return read(b, self.rows[(element % count) as usize], vertex);
        }
        let element = with(b, AluOp::Iadd, &plus, base);
        let [vertex, row] =
            [AluOp::Udiv, AluOp::Urem].map(|op| with(b, op, &element, count).emit(b, Scalar::U32));
        let whole = b.emit(ReadRow { rows: self.rows[..].into(), vertex, row });
        crate::name_operands::pick(b, whole, &lanes, Some(copy.scalar))
    }
}

struct Reader {
    originals: FxHashMap<Var, Original>,
    read: FxHashSet<Var>,
}

impl Edit<Sm5Ssa> for Reader {
    fn edit(&mut self, inst: Inst, e: &mut Editor<Sm5Ssa>) {
        let (p, op) = (e.program(), e.op(inst));
        if let Some(copy) = op.to::<Read>().cloned()
            && let Some(element) =
                copy.place.def().and_then(|def| p.op(p.definition(def)?).to::<Indexed>())
            && let Some(original) = self.originals.get(&element.variable)
            && let [index] = element.indices[..]
        {
            let value = original.read(e, index, &copy);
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
