use crate::calls::{Calls, emit_call, with_outputs};
use nanopass::{Access, FunctionType, Id, Parameters};
use nanoshade_ir::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// Passes an array that the callee only reads by its place, so that it is not copied.
///
/// ```text
/// float4 skin(float4x4 b[128], uint i) { ... b[i] ... }   skin(Bones, i)    =>    skin(&Bones, i)
/// ```
///
/// The argument is still copied if anything could change it before the callee returns.
#[derive(Default)]
pub struct BorrowArrays {
    plan: Plan,
    /// Stands for a parameter's variable, with the number of the reference that replaces it.
    variables: Deferred<usize>,
    /// Those of the function that is being lowered.
    references: List<Place>,
    /// The private globals that only the entry function writes.
    tables: FxHashSet<Var>,
}

needs!(pub Target: Calls { Local, Private, ViewOf, ElementOf });

#[derive(Default)]
struct Plan {
    /// For each function, the positions of the parameters that become its first references.
    parameters: Vec<List<usize>>,
    /// The number of that reference, by the index of the variable that the parameter is stored in.
    variables: FxHashMap<usize, usize>,
    /// The indices of the globals that any function but the entry may write.
    written: FxHashSet<usize>,
}

impl nanopass::WithoutIds for Plan {}

impl Plan {
    fn of(p: &dyn Program) -> Self {
        let mut plan = Self::default();
        for (func, function) in p.functions() {
            // How often each value is used, and how often each variable is used for more than reading.
            let (mut uses, mut changes) =
                (FxHashMap::<Value, u32>::default(), FxHashMap::<Var, u32>::default());
            p.walk(function.body, &mut |inst| {
                let op = p.op(inst);
                let derives = p.results(inst).any(|def| p.is_place(def));
                let only_reads = op.to::<Load>().is_some() || op.to::<ElementOf>().is_some();
                op.visit(&mut |id| match id {
                    Id::Value(value) if is_array(p, value) => *uses.entry(value).or_default() += 1,
                    Id::Place(place) if !only_reads && (!derives || place.as_var().is_some()) => {
                        let is_change = derives || op.effects().writes != Access::Nothing;
                        p.root(place).into_iter().for_each(|var| {
                            *changes.entry(var).or_default() += u32::from(is_change)
                        });
                    }
                    _ => {}
                });
            });
            let (body, mut positions) = (p.block(function.body), List::new());
            for &Store { place, value } in body.insts.iter().filter_map(|&inst| p.op(inst).to()) {
                let Some(var) = place.as_var().filter(|&var| p.variable_as::<Local>(var).is_some())
                else {
                    continue;
                };
                if uses.get(&value) == Some(&1)
                    && changes[&var] == 1
                    && let Some(at) = body.params.iter().position(|&param| param == value)
                {
                    plan.variables.insert(var.index(), positions.len());
                    positions.push(at);
                }
            }
            plan.parameters.push(positions);
            let changed = changes.into_iter().filter(|&(_, count)| count > 0 && func != p.entry());
            plan.written.extend(changed.map(|(var, _)| var.index()));
        }
        plan
    }
}

fn is_array(p: &dyn Program, value: Value) -> bool {
    p.type_as::<Array>(p.type_of(value)).is_some()
}

impl BorrowArrays {
    /// Whether any function takes an array.
    pub fn is_wanted(p: &dyn Program) -> bool {
        p.functions().any(|(_, function)| {
            p.block(function.body).params.iter().any(|&param| is_array(p, param))
        })
    }
}

impl<To: Target> Pass<To> for BorrowArrays {
    const IS_ON_DEMAND: bool = true;

    fn prepare(&mut self, source: InSource<&dyn Program>) -> nanopass::Result<()> {
        self.plan = source.ask(Plan::of);
        Ok(())
    }

    fn parameters(
        &mut self,
        source: InSource<Func>,
        (params, mut references): Parameters,
        b: &mut Lowering<Self, To>,
    ) -> Parameters {
        let (borrowed, mut params) = (&self.plan.parameters[source.index()], params.into_iter());
        self.references = references.drain(..borrowed.len()).collect();
        // The value of a borrowed parameter is only stored in its variable, and that store goes.
        let param = |at| {
            if borrowed.contains(&at) { None } else { params.next() }
                .unwrap_or_else(|| self.variables.defer(at))
        };
        ((0..b.function_type(source).params.len()).map(param).collect(), references)
    }
}

impl<To: Target> Rule<Local, To> for BorrowArrays {
    fn lower(&mut self, local: Local, b: &mut Lowering<Self, To>) -> Var {
        match b.source_var().and_then(|var| self.plan.variables.get(&var.index())) {
            Some(&reference) => self.variables.defer(reference),
            None => b.emit(local),
        }
    }
}

impl<To: Target> Rule<Private, To> for BorrowArrays {
    fn lower(&mut self, private: Private, b: &mut Lowering<Self, To>) -> Var {
        let var = b.emit(private);
        self.tables.extend(
            b.source_var()
                .filter(|source| !self.plan.written.contains(&source.index()))
                .map(|_| var),
        );
        var
    }
}

impl<To: Target> Rule<Store, To> for BorrowArrays {
    fn lower(&mut self, store: Store, b: &mut Lowering<Self, To>) {
        if self.variables.get(store.place).is_none() {
            b.emit(store);
        }
    }
}

impl<To: Target> Rule<Load, To> for BorrowArrays {
    fn lower(&mut self, Load { place }: Load, b: &mut Lowering<Self, To>) -> Value {
        b.load(self.behind(place))
    }
}

impl<To: Target> Rule<ElementOf, To> for BorrowArrays {
    fn lower(&mut self, ElementOf { base, index }: ElementOf, b: &mut Lowering<Self, To>) -> Place {
        b.expect_element(self.behind(*base), index)
    }
}

impl<To: Target> Rule<Call, To> for BorrowArrays {
    fn lower(&mut self, call: Call, b: &mut Lowering<Self, To>) -> Values {
        self.lower(with_outputs(call), b)
    }
}

impl<To: Target> Rule<CallWithOutputs, To> for BorrowArrays {
    fn lower(&mut self, call: CallWithOutputs, b: &mut Lowering<Self, To>) -> Values {
        let source = b.source_function(call.function);
        let (borrowed, mut ty) = (&self.plan.parameters[source.index()], b.function_type(source));
        let is_kept = |at: &usize| !borrowed.contains(at);
        let places: List<_> =
            borrowed.iter().map(|&at| self.lend(b, call.arguments[at], &call)).collect();
        ty.references.insert_many(0, borrowed.iter().map(|&at| ty.params[at]));
        let params = (0..ty.params.len()).filter(is_kept).map(|at| ty.params[at]).collect();
        let function = b.lower_function_as(source, &FunctionType { params, ..ty });
        let arguments =
            (0..call.arguments.len()).filter(is_kept).map(|at| call.arguments[at]).collect();
        emit_call(
            b,
            CallWithOutputs {
                function,
                arguments,
                references: places.into_iter().chain(call.references).collect(),
                ..call
            },
        )
    }
}

impl BorrowArrays {
    fn behind(&self, place: Place) -> Place {
        self.variables.get(place).map_or(place, |&reference| self.references[reference])
    }

    /// A place that holds `array` until `call` returns.
    fn lend<To: Target>(&self, b: &mut Builder<To>, array: Value, call: &CallWithOutputs) -> Place {
        let (p, ty) = (b.program(), b.type_of(array));
        let read = p
            .made_by::<Load>(array)
            .map(|load| load.place)
            .or(p.made_by::<Decode>(array).map(|decode| decode.place));
        let is_steady = |&place: &Place| {
            let passed = call.references.iter().copied().chain(
                call.outputs.iter().filter(|output| output.in_place).map(|output| output.place),
            );
            let is_own = |var| p.variable_as::<Local>(var).is_some() || self.tables.contains(&var);
            let is_unwritten = p.root(place).is_some_and(is_own)
                && is_fresh(p, b.current(), array)
                && passed
                    .into_iter()
                    .all(|other| p.root(other).is_some_and(|var| Some(var) != p.root(place)));
            is_unwritten
                || memory::is_constant(p, place)
                || self.references.contains(&p.origin(place))
        };
        match read.filter(is_steady) {
            Some(base) if b.type_at(base) == ty => base,
            Some(base) => b.emit(ViewOf { ty, base }),
            None => b.local_with("argument", array).into(),
        }
    }
}

/// Whether a value was made a short way back in `block`, and nothing has been written since.
fn is_fresh(p: &dyn Program, block: Block, value: Value) -> bool {
    const REACH: usize = 256;
    let quiet = p.block(block).insts.iter().rev().take(REACH);
    quiet
        .take_while(|&&inst| {
            p.op(inst).effects().writes == Access::Nothing && p.blocks_of(inst).is_empty()
        })
        .any(|&inst| Some(inst) == p.definition(value.def()))
}
