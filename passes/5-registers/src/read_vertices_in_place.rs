use crate::internal::*;
use crate::tabulate_constants::{Contents, contents};
use crate::terms::{Origin, Register};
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

/// The register of the first vertex, and its component for each lane of the copy.
struct Original(Register, [u8; 4]);

fn original(p: &dyn Program, array: Var, known: Contents) -> Option<Original> {
    let (mut first, mut components) = (None, [None; 4]);
    for ((element, lane), term) in known {
        let Origin::Register(Register(input, mut indices)) = term.origin else { return None };
        (std::mem::take(indices.first_mut()?) == element).then_some(())?;
        let (register, component) = (Register(input, indices), term.lanes[0] as u8);
        let is_same = *first.get_or_insert_with(|| register.clone()) == register
            && *components[usize::from(lane)].get_or_insert(component) == component;
        is_same.then_some(())?;
    }
    let length = |var| p.array(p.type_at(var)).and_then(|(_, length)| length.count());
    let is_by_vertex = |of: &Register| {
        p.variable_as::<Varying>(of.0).is_some_and(|input| input.per_vertex)
            && length(array) <= length(of.0)
    };
    Some(Original(first.filter(is_by_vertex)?, components.map(Option::unwrap_or_default)))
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
            && let Some(Original(Register(variable, fixed), components)) =
                self.originals.get(&element.variable)
        {
            let rest = fixed[1..].iter().map(|&base| Index { base, plus: None });
            let indices = element.indices.iter().copied().chain(rest).collect();
            let place = e.emit(Indexed { variable: *variable, indices });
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
