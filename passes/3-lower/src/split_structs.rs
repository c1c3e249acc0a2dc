use nanopass::{FunctionType, Parameters};
use nanoshade_ir::prelude::*;

/// Splits each struct value, variable and type into its fields. An array of structs becomes an
/// array for each field, so a long one costs no more than a short one.
///
/// ```text
/// S s[9];  s[i] = S(t.b, t.a);    =>    float s.a[9], s.b[9];  s.a[i] = t.b;  s.b[i] = t.a;
/// ```
///
/// SSA can then promote each field, and register targets have nothing larger than a matrix. Every
/// field is loaded where the whole struct was, so `s = S(s.b, s.a)` reads both before it writes.
/// Buffers are not touched: their types are records, not structs.
#[derive(Default)]
pub struct SplitStructs;

needs!(pub Target: Core { Array, Local, Shared, ZeroedShared, Forget, ElementOf });
runs_after!(SplitStructs: Signature, Coerce, Compose, Decode, Encode, Equal, Subscript, Conditional, Update);

impl<To: Target> Pass<To> for SplitStructs {
    const IS_ON_DEMAND: bool = true;

    fn promise(before: &dyn Program, after: &dyn Program) -> Result<(), String> {
        crate::support::names::parts_are_named_after_wholes(before, after)
    }

    fn parameters(
        &mut self,
        source: InSource<Func>,
        (params, references): Parameters,
        b: &mut Lowering<Self, To>,
    ) -> Parameters {
        (b.regroup(&b.function_type(source).params, &mut params.into_iter()), references)
    }

    fn function(&mut self, body: Block, b: &mut Lowering<Self, To>) -> Values {
        let results = b.splice(self, body);
        b.leaves(&results)
    }
}

impl<To: Target> Rule<Struct, To> for SplitStructs {
    fn lower(&mut self, Struct { fields, .. }: Struct, b: &mut Lowering<Self, To>) -> TypeId {
        let names = fields.iter().map(|field| field.name.clone()).collect();
        b.labelled_bundle(fields.iter().map(|field| field.ty), Some(names)).result()
    }
}

impl<To: Target> Rule<MakeStruct, To> for SplitStructs {
    fn lower(
        &mut self,
        MakeStruct { fields, .. }: MakeStruct,
        b: &mut Lowering<Self, To>,
    ) -> Value {
        b.bundle(fields).result()
    }
}

impl<To: Target> Rule<ExtractField, To> for SplitStructs {
    fn lower(
        &mut self,
        ExtractField { value, field }: ExtractField,
        b: &mut Lowering<Self, To>,
    ) -> Value {
        b.part(value, field as usize).unwrap_or_else(|| b.expected("a struct"))
    }
}

impl<To: Target> Rule<FieldOf, To> for SplitStructs {
    fn lower(&mut self, FieldOf { base, field }: FieldOf, b: &mut Lowering<Self, To>) -> Place {
        b.part(*base, field as usize).unwrap_or_else(|| b.expected("a struct"))
    }
}

/// A function takes and gives each field on its own.
impl<To: Target + Has<Call> + nanopass::Forbids<ReferenceArgument>> Rule<Call, To>
    for SplitStructs
{
    fn lower(&mut self, call: Call, b: &mut Lowering<Self, To>) -> Values {
        let source = b.source_function(call.function);
        let whole = b.function_type(source);
        let ty = FunctionType {
            params: b.leaves(&whole.params),
            results: b.leaves(&whole.results),
            ..whole.clone()
        };
        let (function, arguments) = (b.lower_function_as(source, &ty), b.leaves(&call.arguments));
        let results = b.emit(Call { function, arguments, ..call });
        b.regroup(&whole.results, &mut results.into_iter())
    }
}

needs!(pub WithGlobals: Target { Private });
distributes!(SplitStructs: WithGlobals { Private });
distributes!(SplitStructs: Target { Array, Local, Shared, ZeroedShared, Forget, ElementOf, Load, Store, Construct, Extract });
