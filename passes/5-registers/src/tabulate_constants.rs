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

/// What is written at each element and lane of an array.
pub type Contents = FxHashMap<(u32, u8), Term>;

/// The contents of each local array, if each lane of it only ever holds one constant, or one lane of an input or a uniform.
pub fn contents(p: &dyn Program) -> FxHashMap<Var, Option<Contents>> {
    let mut contents = FxHashMap::default();
    p.walk_all(&mut |inst| {
        let Some(Write { place, lanes, value }) = p.op(inst).to() else { return };
        let Some(array) = p.root(*place).filter(|&var| p.variable_as::<InMemory>(var).is_some())
        else {
            return;
        };
        let (known, term) = (
            contents.entry(array).or_insert_with(|| Some(Contents::default())),
            Term::of(p, *value),
        );
        let agrees = match (Register::at(p, *place), known.as_mut()) {
            _ if term.origin == Origin::Undefined => true,
            (Some(Register(_, indices)), Some(known))
                if indices.len() == 1 && term.value().is_none() =>
            {
                (0..).zip(lanes).all(|(at, &lane)| {
                    let own = term.swizzled(&[at]);
                    *known.entry((indices[0], lane)).or_insert_with(|| own) == own
                })
            }
            _ => false,
        };
        if !agrees {
            *known = None;
        }
    });
    contents
}

struct Tabulator {
    contents: FxHashMap<Var, Option<Contents>>,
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
        known.values().try_for_each(|term| term.words().map(drop))?;
        self.room = self.room.checked_sub(length)?;
        let literal = |at| {
            let word = known.get(&at).map_or(0, |term| term.lanes[0]);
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
