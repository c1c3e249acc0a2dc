use crate::internal::*;
use nanopass::{Edit, Editor, Step};
use rustc_hash::FxHashMap;

/// Computes a product with a matrix along its registers, and not across them.
///
/// ```text
/// vec2(a.x, b.x) * v.x + vec2(a.y, b.y) * v.y             =>    vec2(dot(a.xy, v), dot(b.xy, v))
/// vec2(dot(v, vec2(a.x, b.x)), dot(v, vec2(a.y, b.y)))    =>    a.xy * v.x + b.xy * v.y
/// ```
///
/// Where a matrix is stored by rows, each of its columns would take a move for each lane. Arithmetic
/// that made the matrix, such as a blend of bones, is done by rows too.
pub fn transpose_products() -> Step<RegisterOffsets, RegisterOffsets> {
    Step::new("transpose_products", |module| Editor::run(module, &mut Transposer::default()))
}

/// How many operations back the rows of a matrix are looked for.
const REACH: usize = 24;

#[derive(Default)]
struct Transposer {
    /// The columns and weights of each sum that is rewritten, since a longer one may start with it.
    sums: FxHashMap<Value, (Values, Values)>,
    /// By block and first column: the longest run of columns that was tried, and its rows.
    tried: FxHashMap<(Block, Value), (Values, Option<Rows>)>,
}

#[derive(Clone)]
struct Rows {
    rows: Values,
    /// Whether any column took its lanes from several registers.
    saves_moves: bool,
}

impl Edit<RegisterOffsets> for Transposer {
    fn edit(&mut self, inst: Inst, e: &mut Editor<RegisterOffsets>) {
        let op = e.op(inst);
        let new = match (op.to().cloned(), op.to().cloned()) {
            (Some(Math { op: Op::Add, operands }), _) => self.as_dots(e, &operands),
            (_, Some(Construct { parts, .. })) => self.as_sum(e, &parts),
            _ => None,
        };
        match new {
            Some(value) => e.replace(inst, &[value]),
            None => e.keep(self, inst),
        }
    }
}

/// The value and the lane where a lane was made, whatever its bits were taken as since.
fn origin(p: &dyn Program, value: Value, lane: u8) -> (Value, u8) {
    let step = |&(value, lane): &(Value, u8)| {
        let op = p.op(p.definition(value.def())?);
        match (op.to(), op.to(), op.to(), op.to()) {
            (Some(&Bitcast { value, .. }), ..) => Some((value, lane)),
            (_, Some(&Extract { value, index }), ..) => Some((value, index as u8)),
            (.., Some(Swizzle { vector, lanes }), _) => Some((*vector, lanes[usize::from(lane)])),
            (.., Some(Construct { parts, .. })) => {
                let lanes = |&part| (0..p.lanes(part)).map(move |lane| (part, lane));
                parts.iter().flat_map(lanes).nth(lane.into())
            }
            _ => None,
        }
    };
    std::iter::successors(Some((value, lane)), step).take(REACH).last().unwrap_or((value, lane))
}

fn is_floats(p: &dyn Program, value: Value) -> bool {
    p.numeric_of(value).is_some_and(|ty| ty.scalar == Scalar::F32 && ty.lanes > 1)
}

/// A vector, and the splat that it is multiplied by, if any.
fn term(p: &dyn Program, value: Value) -> (Value, Option<Value>) {
    let is_splat = |of| (1..p.lanes(of)).all(|lane| origin(p, of, lane) == origin(p, of, 0));
    match p.made_by(value) {
        Some(Math { op: Op::Mul, operands }) if is_splat(operands[1]) => {
            (operands[0], Some(operands[1]))
        }
        Some(Math { op: Op::Mul, operands }) if is_splat(operands[0]) => {
            (operands[1], Some(operands[0]))
        }
        _ => (value, None),
    }
}

impl Transposer {
    fn as_dots(&mut self, b: &mut Builder<RegisterOffsets>, operands: &[Value]) -> Option<Value> {
        let earlier = self.sums.get(&operands[0]).filter(|(columns, _)| columns.len() < 4).cloned();
        let (mut columns, mut weights) = earlier.unwrap_or_default();
        let terms = operands[columns.len().min(1)..].iter().map(|&value| term(b.program(), value));
        let terms: List<_> = terms.collect();
        if !is_floats(b.program(), operands[0]) || columns.is_empty() && terms[0].1.is_none() {
            return None;
        }
        columns.extend(terms.iter().map(|term| term.0));
        let rows = self.rows(b, &columns, REACH).filter(|rows| rows.saves_moves)?.rows;
        for (_, weight) in terms {
            weights.push(match weight {
                Some(splat) => b.extract(splat, 0),
                None => b.constant(1.0),
            });
        }
        let vector = b.vector(&weights);
        let dots: Values = rows.iter().map(|&row| b.math(Op::Dot, &[row, vector])).collect();
        let sum = b.vector(&dots);
        self.sums.insert(sum, (columns, weights));
        Some(sum)
    }

    fn as_sum(&mut self, b: &mut Builder<RegisterOffsets>, parts: &[Value]) -> Option<Value> {
        let dot = |part| b.made_by::<Math>(part).filter(|math| math.op == Op::Dot);
        let vector =
            dot(parts[0]).map(|dot| dot.operands[0]).filter(|&of| is_floats(b.program(), of))?;
        let column =
            |&part| dot(part).filter(|dot| dot.operands[0] == vector).map(|dot| dot.operands[1]);
        let columns: Values = parts.iter().map(column).collect::<Option<_>>()?;
        let rows = self.rows(b, &columns, REACH).filter(|rows| rows.saves_moves)?.rows;
        let product = |(row, lane): (Value, u8)| {
            let weight = b.swizzle(vector, &[lane; 4][..parts.len()]);
            b.math(Op::Mul, &[row, weight])
        };
        let products: Values = rows.into_iter().zip(0..).map(product).collect();
        products.into_iter().reduce(|sum, product| b.math(Op::Add, &[sum, product]))
    }

    /// The rows of some columns, unless they too would take moves.
    fn rows(
        &mut self,
        b: &mut Builder<RegisterOffsets>,
        columns: &[Value],
        reach: usize,
    ) -> Option<Rows> {
        let key = (b.current(), columns[0]);
        match self.tried.get(&key) {
            Some((longer, Some(Rows { rows, saves_moves }))) if longer.starts_with(columns) => {
                let lanes = all_lanes(columns.len() as u8);
                let rows = rows.iter().map(|&row| b.swizzle(row, &lanes)).collect();
                return Some(Rows { rows, saves_moves: *saves_moves });
            }
            Some((same, None)) if **same == *columns => return None,
            _ => {}
        }
        let rows = stored_rows(b, columns).or_else(|| self.computed_rows(b, columns, reach));
        self.tried.insert(key, (columns.into(), rows.clone()));
        rows
    }

    /// The rows of columns that one operation makes, lane by lane, from those of its operands.
    fn computed_rows(
        &mut self,
        b: &mut Builder<RegisterOffsets>,
        columns: &[Value],
        reach: usize,
    ) -> Option<Rows> {
        let made: Vec<_> = columns
            .iter()
            .map(|&column| b.made_by::<Math>(column).cloned())
            .collect::<Option<_>>()?;
        let (op, reach) = (made[0].op, reach.checked_sub(1)?);
        if !matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Neg)
            || made.iter().any(|math| math.op != op)
        {
            return None;
        }
        let operand = |at| {
            let columns: Values = made.iter().map(|math| math.operands[at]).collect();
            self.rows(b, &columns, reach)
        };
        let operands: Vec<_> = (0..made[0].operands.len()).map(operand).collect::<Option<_>>()?;
        let row = |at| b.math(op, &operands.iter().map(|of| of.rows[at]).collect::<Values>());
        let rows = (0..operands[0].rows.len()).map(row).collect();
        Some(Rows { rows, saves_moves: operands.iter().any(|operand| operand.saves_moves) })
    }
}

/// The rows of some columns, if each is a swizzle of one value.
fn stored_rows(b: &mut Builder<RegisterOffsets>, columns: &[Value]) -> Option<Rows> {
    let row = |lane| {
        let (sources, lanes): (Values, List<u8>) =
            columns.iter().map(|&column| origin(b.program(), column, lane)).unzip();
        sources.iter().all(|&source| source == sources[0]).then(|| (sources[0], lanes))
    };
    let found: Vec<_> = (0..b.lanes(columns[0])).map(row).collect::<Option<_>>()?;
    let saves_moves = found.iter().any(|row| row.0 != found[0].0 && b.lanes(row.0) > 1);
    let row = |(source, lanes): (Value, List<u8>)| {
        let words = b.swizzle(source, &lanes);
        b.bitcast(Scalar::F32, words)
    };
    Some(Rows { rows: found.into_iter().map(row).collect(), saves_moves })
}
