//! What one maker's extension adds, where that is a single instruction that the IR has no meaning for.

use crate::internal::*;

const CLUSTERS: (&str, Option<u32>) = ("SPV_NV_cluster_acceleration_structure", Some(5437));
const CLUSTER_ID: u32 = 5436;

#[derive(Clone, Copy)]
enum Wanted {
    /// A scalar or a vector of numbers. All of these, and the result if it has no type, are alike.
    Numbers,
    Just(Type),
    Constant(Type),
    /// A constant `bool`, as a number.
    Choice,
    Query,
}

pub struct VendorFunction {
    pub feature: Feature,
    /// The extension of SPIR-V, and its capability. With no capability, it is also a set of instructions.
    home: (&'static str, Option<u32>),
    opcode: u32,
    parameters: &'static [Wanted],
    result: Option<Type>,
}

#[rustfmt::skip]
pub fn function(name: &str) -> Option<VendorFunction> {
    use Wanted::*;
    const DIRECTION: &[Wanted] = &[Just(Type::vector(F32, 3))];
    let row = |feature, home, opcode, parameters, result| Some(VendorFunction { feature, home, opcode, parameters, result });
    let cubes = |opcode, parameters, result| row(Feature::AmdCubes, ("SPV_AMD_gcn_shader", None), opcode, parameters, Some(result));
    let ballots = |opcode, parameters, result| row(Feature::AmdBallots, ("SPV_AMD_shader_ballot", None), opcode, parameters, result);
    match name {
        "cubeFaceIndexAMD" => cubes(1, DIRECTION, F32.into()),
        "cubeFaceCoordAMD" => cubes(2, DIRECTION, Type::vector(F32, 2)),
        "timeAMD" => cubes(3, &[], U64.into()),
        "swizzleInvocationsAMD" => ballots(1, const { &[Numbers, Constant(Type::vector(U32, 4))] }, None),
        "swizzleInvocationsMaskedAMD" => ballots(2, const { &[Numbers, Constant(Type::vector(U32, 3))] }, None),
        "writeInvocationAMD" => ballots(3, const { &[Numbers, Numbers, Just(Type::vector(U32, 1))] }, None),
        "mbcntAMD" => ballots(4, const { &[Just(Type::vector(U64, 1))] }, Some(U32.into())),
        "rayQueryGetIntersectionClusterIdNV" => row(Feature::NvClusters, CLUSTERS, 5345, &[Query, Choice], Some(I32.into())),
        _ => None,
    }
}

impl Checker<'_> {
    fn require_home(&mut self, (extension, capability): (&str, Option<u32>)) {
        self.require(Requirement::Extension(extension.into()));
        capability.into_iter().for_each(|number| self.require(Requirement::Capability(number)));
    }

    pub(super) fn vendor_function(&mut self, site: &mut Site) -> Checked<Term> {
        let VendorFunction { home, opcode, parameters, result, .. } =
            function(site.name).ok_or(Reported)?;
        let is_numbers = |ty: &Type| {
            ty.number().is_some_and(|number| number.scalar != Bool && !number.shape.is_matrix())
        };
        let numbers = site.peek().map(|first| first.ty).filter(is_numbers).unwrap_or(F32.into());
        let argument = |takes: &Wanted| match *takes {
            Wanted::Numbers => self.argument(site, numbers).map(Argument::Value),
            Wanted::Just(ty) => self.argument(site, ty).map(Argument::Value),
            Wanted::Constant(ty) => {
                self.constant_argument(site, ty, "this argument").map(Argument::Value)
            }
            Wanted::Choice => self
                .constant_argument(site, Bool.into(), "this argument")
                .map(|choice| Argument::Value(self.b.convert(U32, choice))),
            Wanted::Query => match self.next_argument(site)? {
                Term { ty: Type::RayQuery(_), held: Held::Place(query, _), .. } => {
                    Ok(Argument::Reference(query))
                }
                other => self.inapplicable(site, other),
            },
        };
        let (arguments, ty) =
            (parameters.iter().map(argument).collect::<Checked<_>>()?, result.unwrap_or(numbers));
        self.require_home(home);
        let (set, result) = (home.1.is_none().then(|| home.0.into()), Some(self.lower(ty)));
        let value = self
            .b
            .emit(Intrinsic { opcode, arguments, set, result })
            .first()
            .copied()
            .ok_or(Reported)?;
        Ok(Term::value(ty, value, site.span))
    }

    /// `gl_ClusterIDNV`
    pub(super) fn cluster_id(&mut self, name: ast::Name) -> Checked<Term> {
        self.need_for(Feature::NvClusters, self.text(name.symbol), name.span)?;
        self.is_in_stage(&[Stage::AnyHit, Stage::ClosestHit], self.text(name.symbol), name.span)?;
        self.require_home(CLUSTERS);
        let term =
            self.glsl.cluster_id.map_or_else(|| self.numbered_input(name, CLUSTER_ID), Ok)?;
        Ok(Term { span: name.span, ..*self.glsl.cluster_id.insert(term) })
    }
}
