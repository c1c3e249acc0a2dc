use nanopass::{Access, FunctionType, Parameters};
use nanoshade_ir::prelude::*;
use rustc_hash::FxHashSet;

/// Turns each reference of a function into a parameter for what it holds, and a result for what it is left with.
///
/// ```text
/// void step(inout int n) { n++; }   step(i);    =>    int step(int n) { return n + 1; }   i = step(i);
/// ```
///
/// No local then has its address taken, so SSA can promote them all. A reference that holds nothing yet
/// needs no parameter, and one that is never written needs no result.
#[derive(Default)]
pub struct PassByValue {
    directions: Directions,
    /// The locals whose values the function being lowered gives back.
    outputs: Vec<Var>,
}

needs!(pub Target: Core { Local, Call });
runs_after!(PassByValue: Return, CallWithOutputs);
impl nanopass::Removes<ReferenceArgument> for PassByValue {}

/// Which way the contents of one reference go.
#[derive(Clone, Copy, Default)]
struct Passing {
    is_input: bool,
    is_output: bool,
}

/// For each reference of each function.
#[derive(Default)]
struct Directions(Vec<List<Passing>>);

impl nanopass::WithoutIds for Directions {}

impl Directions {
    fn of(p: &dyn Program) -> Self {
        let unused = |(_, function): (_, &nanopass::Function)| {
            List::from_elem(Passing::default(), function.references.len())
        };
        let mut this = Self(p.functions().map(unused).collect());
        for (func, function) in p.functions() {
            let mut written = FxHashSet::default();
            this.search(p, function.body, &mut written);
            for (passing, reference) in this.0[func.index()].iter_mut().zip(&function.references) {
                passing.is_output = written.contains(reference);
            }
        }
        this
    }

    fn search(&mut self, p: &dyn Program, block: Block, written: &mut FxHashSet<Place>) {
        let mut undefined = FxHashSet::<Var>::default();
        for &inst in &p.block(block).insts {
            let op = p.op(inst);
            if let Some(call) = op.to::<Call>() {
                for (passing, &place) in
                    self.0[call.function.index()].iter_mut().zip(&call.references)
                {
                    passing.is_input |= place.as_var().is_none_or(|var| !undefined.contains(&var));
                    written.insert(p.origin(place));
                }
            } else if let Access::Place(place) = op.effects().writes {
                written.insert(p.origin(place));
                p.root(place).into_iter().for_each(|var| _ = undefined.remove(&var));
            }
            if op.to::<Call>().is_some() || !p.blocks_of(inst).is_empty() {
                undefined = FxHashSet::default();
            }
            undefined.extend(op.to::<Forget>().map(|forget| forget.variable));
            p.blocks_of(inst).into_iter().for_each(|inner| self.search(p, inner, written));
        }
    }

    /// Those of some items, one for each reference of a function, that are `wanted`.
    fn select<T: Copy>(
        &self,
        func: InSource<Func>,
        items: &[T],
        wanted: fn(&Passing) -> bool,
    ) -> List<T> {
        items
            .iter()
            .zip(&self.0[func.index()])
            .filter(|(_, passing)| wanted(passing))
            .map(|(&item, _)| item)
            .collect()
    }
}

impl<To: Target> Pass<To> for PassByValue {
    const IS_ON_DEMAND: bool = true;

    fn prepare(&mut self, source: InSource<&dyn Program>) -> nanopass::Result<()> {
        self.directions = source.ask(Directions::of);
        Ok(())
    }

    fn parameters(
        &mut self,
        source: InSource<Func>,
        (mut params, _): Parameters,
        b: &mut Lowering<Self, To>,
    ) -> Parameters {
        let ty = b.function_type(source);
        let locals: List<_> =
            ty.references.iter().map(|&ty| b.declare("reference", Local { ty })).collect();
        let inputs = self.directions.select(source, &locals, |passing| passing.is_input);
        inputs
            .into_iter()
            .zip(params.drain(ty.params.len()..))
            .for_each(|(local, value)| b.store(local, value));
        self.outputs =
            self.directions.select(source, &locals, |passing| passing.is_output).into_vec();
        (params, locals.into_iter().map(Place::from).collect())
    }

    fn function(&mut self, body: Block, b: &mut Lowering<Self, To>) -> Values {
        let mut results = b.splice(self, body);
        results.extend(self.outputs.iter().map(|&local| b.load(local)));
        results
    }
}

/// The source's calls pass only locals that the callee has no other way to, so it cannot tell a copy.
impl<To: Target + nanopass::Forbids<UnpassableCall>> Rule<Call, To> for PassByValue {
    fn lower(
        &mut self,
        Call { function, mut arguments, references }: Call,
        b: &mut Lowering<Self, To>,
    ) -> Values {
        let source = b.source_function(function);
        let [inputs, outputs] = [|of: &Passing| of.is_input, |of: &Passing| of.is_output]
            .map(|wanted| self.directions.select(source, &references, wanted));
        let FunctionType { mut params, mut results, .. } = b.function_type(source);
        let own_results = results.len();
        params.extend(inputs.iter().map(|&place| b.type_at(place)));
        results.extend(outputs.iter().map(|&place| b.type_at(place)));
        let function =
            b.lower_function_as(source, &FunctionType { params, references: List::new(), results });
        arguments.extend(inputs.into_iter().map(|place| b.load(place)));
        let mut results = b.emit(Call { function, arguments, references: Box::default() });
        let given = results.drain(own_results.min(results.len())..);
        outputs.into_iter().zip(given).for_each(|(place, value)| b.store(place, value));
        results
    }
}
