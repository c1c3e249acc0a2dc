use nanoshade::prelude::*;

#[derive(Default, Pass)]
struct CountBitsByHalves;
impl<To: Core> Rule<Math, To> for CountBitsByHalves {
    fn lower(&mut self, math: Math, b: &mut Lowering<Self, To>) -> Value {
        let (Op::BitCount, &[x]) = (math.op, &math.operands[..]) else { return b.emit(math) };
        let mut sums = b.convert(Scalar::U32, x);
        for (width, mask) in [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f)] {
            let halves = [sums, b.math_with(Op::Shr, sums, width)];
            let halves = halves.map(|half| b.math_with(Op::And, half, mask));
            sums = b.math(Op::Add, &halves);
        }
        for width in [8, 16] {
            let upper = b.math_with(Op::Shr, sums, width);
            sums = b.math(Op::Add, &[sums, upper]);
        }
        let count = b.math_with(Op::And, sums, COUNT_MASK);
        b.convert(Scalar::I32, count)
    }
}

pub fn count_bits() -> Step<NoStructs, NoStructs> {
    pass!(CountBitsByHalves: NoStructs => NoStructs)
}

const COUNT_MASK: u32 = 63;

#[test]
fn counting_by_halves_is_proved() {
    assert_proved(count_bits(), 5);
}
