use crate::internal::*;
use crate::terms::{Origin, Register, Term};
use nanopass::{Edit, Editor, Step};
use rustc_hash::FxHashMap;

/// Moves each local array that only ever holds constants to the immediate constant buffer.
///
/// ```text
/// a[0] = 3;  a[1] = 5;  use(a[i])    =>    table a = [3, 5];  use(a[i])
/// ```
///
/// It does not matter where the writes are, if no two disagree: a read before its write was undefined.
pub fn tabulate_constants() -> Step<Sm5Ssa, Sm5Ssa> {
    Step::new("tabulate_constants", |module| {
        let mut tabulator = Tabulator {
            contents: contents(&module),
            tables: FxHashMap::default(),
            room: Table::VECTORS,
        };
        Editor::run(module, &mut tabulator)
    })
}

/// For each array, the word at each element and lane that is written. One that is not constant has none.
type Contents = FxHashMap<Var, Option<FxHashMap<(u32, u8), u32>>>;

fn contents(p: &dyn Program) -> Contents {
    let mut contents = Contents::default();
    p.walk_all(&mut |inst| {
        let Some(Write { place, lanes, value }) = p.op(inst).to() else { return };
        let Some(array) = p.root(*place).filter(|&var| p.variable_as::<InMemory>(var).is_some())
        else {
            return;
        };
        let (known, term) = (
            contents.entry(array).or_insert_with(|| Some(FxHashMap::default())),
            Term::of(p, *value),
        );
        let agrees = match (Register::at(p, *place), term.words(), known.as_mut()) {
            (Some(Register(_, indices)), Some(words), Some(known)) if indices.len() == 1 => lanes
                .iter()
                .zip(words)
                .all(|(&lane, &word)| *known.entry((indices[0], lane)).or_insert(word) == word),
            _ => term.origin == Origin::Undefined,
        };
        if !agrees {
            *known = None;
        }
    });
    contents
}

struct Tabulator {
    contents: Contents,
    tables: FxHashMap<Var, Option<Var>>,
    /// How many vectors the buffer still has.
    room: u32,
}

impl Tabulator {
    fn declare(&mut self, b: &mut Builder<Sm5Ssa>, array: Var) -> Option<Var> {
        let (known, ty) = (self.contents.remove(&array)??, b.type_at(array));
        let (element, length) = b
            .array(ty)
            .and_then(|(element, length)| Some((b.numeric(element)?, length.count()?)))?;
        self.room = self.room.checked_sub(length)?;
        let literal = |at| {
            let word = known.get(&at).copied().unwrap_or(0);
            Literal::new(
                element.scalar,
                if element.scalar == Scalar::Bool { word.min(1) } else { word },
            )
        };
        let contents = (0..length)
            .flat_map(|index| (0..element.lanes).map(move |lane| (index, lane)))
            .map(literal)
            .collect();
        let name = b.name(array).clone();
        Some(b.declare(name, Table { ty, contents }))
    }
}

impl Edit<Sm5Ssa> for Tabulator {
    fn edit(&mut self, inst: Inst, e: &mut Editor<Sm5Ssa>) {
        if let Some(Indexed { variable, indices }) = e.op(inst).to().cloned() {
            let table =
                self.tables.get(&variable).copied().unwrap_or_else(|| self.declare(e, variable));
            self.tables.insert(variable, table);
            if let Some((variable, old)) = table.zip(e.result(inst, 0)) {
                let place = e.emit(Indexed { variable, indices });
                return place.def().into_iter().for_each(|new| e.replace_def(old, new));
            }
        }
        let written = e.op(inst).to::<Write>().and_then(|write| e.root(write.place));
        if written.is_none_or(|var| e.variable_as::<Table>(var).is_none()) {
            e.keep(self, inst);
        }
    }
}
