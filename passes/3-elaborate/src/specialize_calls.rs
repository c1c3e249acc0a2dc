use crate::calls::{Calls, call_at, emit_call, with_outputs};
use nanopass::{FunctionType, Parameters};
use nanoshade_ir::prelude::*;
use nanoshade_language_ir::{Deref, Handle, HandleOf};
use rustc_hash::FxHashMap;

/// Gives a function a copy for each global that it is passed, which names that global itself.
///
/// ```text
/// vec4 blur(sampler2D t, vec2 uv);   blur(maps[i], uv)    =>    vec4 blur(vec2 uv, uint i);   blur(uv, i)
/// ```
///
/// SPIR-V cannot pass most resources, or a part of a buffer, so such a call would have to be inlined. A copy
/// serves all the calls with the same globals, and knows the format of each image.
#[derive(Default)]
pub struct SpecializeCalls {
    copies: FxHashMap<(usize, Key), Func>,
    keys: FxHashMap<Func, Key>,
}

needs!(pub Target: Calls { ElementOf, MemberOf, FieldOf, ViewOf, Handle, HandleOf });

/// The global that each parameter stands for, and then each reference.
type Key = Vec<Option<Path>>;

/// The way from a global to a part of it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Path {
    root: Var,
    steps: List<Step>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Member(u32),
    Field(u32),
    /// An index that is not a constant becomes a parameter.
    Element(Option<Literal>),
    View(TypeId),
}

impl Path {
    /// The path of a place, with the indices that are computed.
    fn of(p: &dyn Program, mut place: Place) -> Option<(Self, Values)> {
        let (mut steps, mut indices) = (List::new(), Values::new());
        while let Some(def) = place.def() {
            let op = p.op(p.definition(def)?);
            let (base, step) = if let Some(&ElementOf { base, index }) = op.to() {
                indices.insert_many(0, p.literal(index).is_none().then_some(index));
                (*base, Some(Step::Element(p.literal(index))))
            } else if let Some(&MemberOf { base, member }) = op.to() {
                (*base, Some(Step::Member(member)))
            } else if let Some(&FieldOf { base, field }) = op.to() {
                (*base, Some(Step::Field(field)))
            } else if let Some(&ViewOf { ty, base }) = op.to() {
                (base, Some(Step::View(ty)))
            } else {
                (p.made_by::<HandleOf>(op.to::<Deref>()?.handle)?.resource, None)
            };
            steps.insert_many(0, step);
            place = base;
        }
        let root =
            place.as_var().filter(|&var| p.variable(var).is_some_and(|form| !form.is_local()))?;
        Some((Self { root, steps }, indices))
    }

    /// The path of the resource that a value is.
    fn of_value(p: &dyn Program, value: Value) -> Option<(Self, Values)> {
        let loaded = p
            .made_by::<Load>(value)
            .map(|load| load.place)
            .filter(|_| p.is_opaque(p.type_of(value)));
        let (path, indices) =
            Self::of(p, loaded.or(p.made_by::<HandleOf>(value).map(|of| of.resource))?)?;
        (loaded.is_none() || p.variable_as::<Resource>(path.root).is_some())
            .then_some((path, indices))
    }

    fn follow<To: Target>(
        &self,
        b: &mut Builder<To>,
        indices: &mut impl Iterator<Item = Value>,
    ) -> Place {
        self.steps.iter().fold(self.root.into(), |base: Place, &step| match step {
            Step::Member(member) => b.expect_member(base, member),
            Step::Field(field) => b.expect_field(base, field),
            Step::View(ty) => b.emit(ViewOf { ty, base }),
            Step::Element(known) => {
                let index = known
                    .map(|literal| b.constant(literal))
                    .or_else(|| indices.next())
                    .unwrap_or_else(|| b.expected("an index"));
                b.expect_element(base, index)
            }
        })
    }
}

/// The path of each argument and then of each reference. An output that is a copy has none.
fn paths(p: &dyn Program, call: &CallWithOutputs) -> Vec<Option<(Path, Values)>> {
    let outputs = call.outputs.iter().map(|output| output.in_place.then_some(output.place));
    let places =
        call.references.iter().copied().map(Some).chain(outputs).map(|place| Path::of(p, place?));
    call.arguments.iter().map(|&value| Path::of_value(p, value)).chain(places).collect()
}

/// The `items` that stand for no global.
fn unspecialized<T: Copy>(items: &[T], key: &[Option<Path>]) -> impl Iterator<Item = T> {
    items.iter().zip(key).filter(|(_, path)| path.is_none()).map(|(&item, _)| item)
}

impl SpecializeCalls {
    /// Whether any call passes a global.
    pub fn is_wanted(p: &dyn Program) -> bool {
        let is_resource = |&param: &Value| {
            p.is_opaque(p.type_of(param)) || p.type_as::<Handle>(p.type_of(param)).is_some()
        };
        let may_take_one = p.functions().any(|(_, function)| {
            !function.references.is_empty() || p.block(function.body).params.iter().any(is_resource)
        });
        may_take_one
            && p.find(|inst| {
                call_at(p, inst).is_some_and(|call| paths(p, &call).iter().any(Option::is_some))
            })
            .is_some()
    }
}

impl<To: Target> Pass<To> for SpecializeCalls {
    const IS_ON_DEMAND: bool = true;

    fn parameters(
        &mut self,
        source: InSource<Func>,
        (params, references): Parameters,
        b: &mut Lowering<Self, To>,
    ) -> Parameters {
        let Some(key) = b.current_function().and_then(|func| self.keys.get(&func)) else {
            return (params, references);
        };
        let types = b.function_type(source).params;
        let (of_params, of_references) = key.split_at(types.len());
        let (kept, indices) =
            params.split_at(of_params.iter().filter(|path| path.is_none()).count());
        let (mut kept, mut indices, mut references) =
            (kept.iter().copied(), indices.iter().copied(), references.into_iter());
        let param = |(path, ty): (&Option<Path>, TypeId)| match path
            .as_ref()
            .map(|path| path.follow(b, &mut indices))
        {
            Some(resource) if b.is_opaque(ty) => Some(b.load(resource)),
            Some(resource) => Some(b.emit(HandleOf { ty, resource })),
            None => kept.next(),
        };
        let params = of_params.iter().zip(types).filter_map(param).collect();
        let reference = |path: &Option<Path>| {
            path.as_ref().map(|path| path.follow(b, &mut indices)).or_else(|| references.next())
        };
        (params, of_references.iter().filter_map(reference).collect())
    }
}

impl<To: Target> Rule<Call, To> for SpecializeCalls {
    fn lower(&mut self, call: Call, b: &mut Lowering<Self, To>) -> Values {
        self.lower(with_outputs(call), b)
    }
}

impl<To: Target> Rule<CallWithOutputs, To> for SpecializeCalls {
    fn lower(&mut self, call: CallWithOutputs, b: &mut Lowering<Self, To>) -> Values {
        let (source, found) = (b.source_function(call.function), paths(b.program(), &call));
        let indices: Values = found
            .iter()
            .flatten()
            .flat_map(|(_, indices)| indices)
            .map(|&index| b.convert(Scalar::U32, index))
            .collect();
        let key: Key = found.into_iter().map(|found| Some(found?.0)).collect();
        let (of_params, of_references) = key.split_at(call.arguments.len());
        let arguments: Box<_> = unspecialized(&call.arguments, of_params).chain(indices).collect();
        let function = *self.copies.entry((source.index(), key.clone())).or_insert_with(|| {
            let ty = b.function_type(source);
            let references = unspecialized(&ty.references, of_references).collect();
            let copy = b.lower_function_anew(
                source,
                &FunctionType {
                    params: b.types_of(&arguments),
                    references,
                    results: ty.results.clone(),
                },
            );
            self.keys.insert(copy, key.clone());
            copy
        });
        let outputs =
            unspecialized(&call.outputs, &of_references[call.references.len()..]).collect();
        emit_call(
            b,
            CallWithOutputs {
                function,
                arguments,
                references: unspecialized(&call.references, of_references).collect(),
                outputs,
            },
        )
    }
}
