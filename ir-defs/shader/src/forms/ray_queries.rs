//! Rays that a shader follows by itself, from one candidate for a hit to the next.

use super::driver::{BOOL, FLOAT, INT, POINT, UINT, answer, check_operands, typed_cells};
use crate::internal::*;

macro_rules! query_ops {
    ($($(#[$doc:meta])* $name:ident: [$($operand:expr),*] $(-> $result:expr)? $(, $hit:ident $(, $columns:literal)?)?;)*) => {
        /// What is done to a ray query, or asked of it. Each means what SPIR-V's instruction of that name does.
        #[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum QueryOp {
            $($(#[$doc])* $name,)*
        }

        impl QueryOp {
            /// Every operation.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// Its types.
            pub fn signature(self) -> QuerySignature {
                match self {
                    $(Self::$name => QuerySignature {
                        operands: &[$($operand),*],
                        result: None$(.or(Some($result)))?,
                        is_of_hit: false $(|| stringify!($hit) == "hit")?,
                        columns: 1 $($(* $columns)?)?,
                    },)*
                }
            }
        }
    };
}

/// The types of a [`QueryOp`].
pub struct QuerySignature {
    /// Its operands. One that has no type is an acceleration structure, or the address of one.
    pub operands: &'static [Option<Numeric>],
    /// Its result, or each column of that.
    pub result: Option<Numeric>,
    /// Whether it asks about either the candidate or the hit that is committed.
    pub is_of_hit: bool,
    /// How many vectors the whole answer has.
    pub columns: u8,
}

query_ops! {
    /// Starts a ray, from flags, a mask, an origin, the least distance, a direction and the greatest distance.
    Initialize: [None, Some(UINT), Some(UINT), Some(POINT), Some(FLOAT), Some(POINT), Some(FLOAT)];
    /// Goes on to the next candidate, and says whether there is one.
    Proceed: [] -> BOOL;
    /// Looks for no more candidates.
    Terminate: [];
    /// Commits a hit of the candidate's box at a distance.
    GenerateIntersection: [Some(FLOAT)];
    /// Commits the candidate's triangle.
    ConfirmIntersection: [];
    /// The ray's least distance.
    RayTMin: [] -> FLOAT;
    /// The ray's flags.
    RayFlags: [] -> UINT;
    /// The ray's origin.
    WorldRayOrigin: [] -> POINT;
    /// The ray's direction.
    WorldRayDirection: [] -> POINT;
    /// Whether the candidate's box is opaque.
    CandidateAabbOpaque: [] -> BOOL;
    /// What was hit.
    Type: [] -> UINT, hit;
    /// How far away.
    T: [] -> FLOAT, hit;
    /// The number that the application gave the instance.
    InstanceCustomIndex: [] -> INT, hit;
    /// The instance's index.
    InstanceId: [] -> INT, hit;
    /// The instance's offset in the table of shaders.
    InstanceShaderBindingTableRecordOffset: [] -> UINT, hit;
    /// The geometry's index.
    GeometryIndex: [] -> INT, hit;
    /// The primitive's index.
    PrimitiveIndex: [] -> INT, hit;
    /// Where in the triangle.
    Barycentrics: [] -> const { Scalar::F32.times(2) }, hit;
    /// Whether the triangle faces the ray.
    FrontFace: [] -> BOOL, hit;
    /// The ray's origin, as the instance sees it.
    ObjectRayOrigin: [] -> POINT, hit;
    /// The ray's direction, as the instance sees it.
    ObjectRayDirection: [] -> POINT, hit;
    /// A column of the instance's transform.
    ObjectToWorld: [] -> POINT, hit, 4;
    /// A column of its inverse.
    WorldToObject: [] -> POINT, hit, 4;
    /// A corner of the triangle.
    TriangleVertexPositions: [] -> POINT, hit, 3;
}

impl QueryOp {
    fn changes_query(self) -> bool {
        self == Self::Proceed || self.signature().result.is_none()
    }
}

/// Does something to a ray query, or asks something of it.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Values)]
pub struct RayQuery {
    /// What is done.
    pub op: QueryOp,
    /// Where the [`RayQueryState`] is.
    pub query: Place,
    /// As its [`signature`](QueryOp::signature) says.
    #[form(named)]
    pub operands: Box<[Value]>,
    /// Whether it asks about the hit that is committed, and not about the candidate.
    pub committed: bool,
    /// Which vector of an answer that has several. No pass has to split such an answer.
    pub column: Option<u8>,
}

impl Operation for RayQuery {
    fn typing(&self, p: &dyn Program) -> Typing {
        let QuerySignature { operands, result, is_of_hit, columns } = self.op.signature();
        ensure(
            p.type_as::<RayQueryState>(p.type_at(self.query)).is_some(),
            "expected a ray query",
        )?;
        ensure(is_of_hit || !self.committed, "this is not about a hit")?;
        ensure(
            self.column.map_or(columns == 1, |column| columns > 1 && column < columns),
            "the column does not fit",
        )?;
        check_operands(p, &self.operands, operands)
            .map(|()| result.map_or(Typed::Nothing, Typed::new))
    }

    fn effects(&self) -> Effects {
        if self.op.changes_query() {
            Effects::updates(self.query)
        } else {
            Effects::reads(self.query)
        }
    }

    /// The state is noise that depends on all that was done to the query, and a count of its candidates, of which a
    /// made-up ray has up to three. No one else sees a query, so nothing here is an event.
    fn eval(&self, m: &mut Machine) -> Eval {
        let salt = (self.op as u32 + 1) << 8
            | u32::from(self.column.unwrap_or(0)) << 1
            | u32::from(self.committed);
        let [history, count] = match self.op {
            QueryOp::Initialize => [0.into(); 2],
            _ => super::access::load(m, self.query).map(|state| [state[0], state[1]])?,
        };
        let mut question = typed_cells(m, &self.operands);
        question.extend([(Scalar::F32, history), (Scalar::U32, count)]);
        match (self.op, self.op.signature().result) {
            (QueryOp::Proceed, _) => {
                let last = answer(m, salt, &question, [Scalar::U32])?[0];
                let next = Cells.primitive(Op::Add, Scalar::U32, &[count, 1.into()]);
                super::access::write(m, self.query, &Datum::from_iter([history, next]))?;
                Ok(Datum::of(Cells.primitive(Op::Lt, Scalar::U32, &[count, last])).into())
            }
            (_, Some(Numeric { scalar, lanes })) => {
                Ok(answer(m, salt, &question, vec![scalar; lanes.into()])?.into())
            }
            (_, None) => {
                let history = answer(m, salt, &question, [Scalar::F32])?[0];
                super::access::write(m, self.query, &Datum::from_iter([history, count]))
            }
        }
    }
}
