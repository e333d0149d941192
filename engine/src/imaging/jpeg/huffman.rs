//! JPEG's entropy code (ITU-T T.81, annexes C and F), with a way to pass over symbols unread.

/// Codes up to this long are looked up in one step.
const QUICK_BITS: u32 = 11;
const QUICK: usize = 1 << QUICK_BITS;
/// A stride passes at most this many coefficients before its last symbol.
const STRIDE_REACH: usize = 15;
/// What the end-of-block symbol adds to a coefficient's place.
const END: u8 = 64;
/// What a code that the table lacks adds to it.
pub const BROKEN: usize = 200;

/// Reads bytes that have been freed of stuffing. It needs 16 spare bytes after them.
pub struct Bits<'a> {
    bytes: &'a [u8],
    next: usize,
    /// The bits to come, from the top.
    window: u64,
    held: u32,
}

/// One symbol, or several in a row.
#[derive(Clone, Copy, Default)]
#[repr(align(4))]
pub struct Step {
    /// Of the codes and the values together. 0 if the code is too long for the quick table.
    bits: u8,
    /// Of the last value.
    size: u8,
    /// Coefficients passed, the last one too.
    advance: u8,
}

pub struct Table {
    singles: [Step; QUICK],
    strides: [Step; QUICK],
    /// The longer codes in order, each with the first 16 bits that lie beyond it.
    long: Vec<(u32, Step)>,
}

impl<'a> Bits<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let mut bits = Self { bytes, next: 0, window: 0, held: 0 };
        bits.refill();
        bits
    }

    pub fn bytes_used(&self) -> usize {
        self.next - self.held as usize / 8
    }

    #[inline(always)]
    fn refill(&mut self) {
        let word =
            self.bytes.get(self.next..).and_then(<[u8]>::first_chunk).map_or(0, |&word| u64::from_be_bytes(word));
        self.window |= word >> self.held;
        self.next += (63 - self.held as usize) / 8;
        self.held |= 56;
    }

    #[inline(always)]
    fn pass(&mut self, step: Step) {
        self.window <<= step.bits;
        self.held -= u32::from(step.bits);
    }

    /// Taken before the refill, which then runs beside the lookup. Every step leaves enough bits for it.
    #[inline(always)]
    fn peek(&mut self) -> usize {
        let index = (self.window >> (64 - QUICK_BITS)) as usize;
        self.refill();
        index
    }
}

impl Table {
    /// From 16 counts and their symbols.
    pub fn new(definition: &[u8], is_ac: bool) -> Option<Box<Self>> {
        let (counts, symbols) = definition.split_first_chunk::<16>()?;
        let mut table =
            Box::new(Self { singles: [Step::default(); QUICK], strides: [Step::default(); QUICK], long: Vec::new() });
        let lengths = (1..).zip(counts).flat_map(|(length, &count)| std::iter::repeat_n(length, count.into()));
        let mut start = 0u32;
        for (length, &symbol) in lengths.zip(symbols) {
            let run = symbol >> 4;
            let size = symbol & 15;
            let end = start + (1 << (16 - length));
            let advance = if is_ac && size == 0 && run != 15 { END } else { run + 1 };
            let step = Step { bits: length as u8 + size, size, advance };
            if end > 1 << 16 || (!is_ac && run > 0) {
                return None;
            } else if length > QUICK_BITS {
                table.long.push((end, step));
            } else {
                table.singles[(start >> (16 - QUICK_BITS)) as usize..(end >> (16 - QUICK_BITS)) as usize].fill(step);
            }
            start = end;
        }
        if is_ac {
            table.strides = std::array::from_fn(|index| table.stride(index));
        }
        Some(table)
    }

    /// The next symbol's advance, and its value.
    #[inline(always)]
    pub fn read(&self, bits: &mut Bits) -> (usize, i32) {
        let step = self.complete(self.singles[bits.peek()], bits);
        let span = (1 << step.size) - 1;
        let raw = (bits.window >> 1 >> (63 - step.bits)) as i32 & span;
        bits.pass(step);
        (step.advance.into(), if raw > span >> 1 { raw } else { raw - span })
    }

    /// Passes the rest of a block, from the coefficient at `place`. Returns where that ends.
    #[inline(always)]
    pub fn skip(&self, bits: &mut Bits, mut place: usize) -> usize {
        // A block can end with no symbol to say so, and a stride must not run on into the next.
        for (steps, limit) in [(&self.strides, 64 - STRIDE_REACH), (&self.singles, 64)] {
            while place < limit {
                let step = self.complete(steps[bits.peek()], bits);
                bits.pass(step);
                place += usize::from(step.advance);
            }
        }
        place
    }

    #[inline(always)]
    fn complete(&self, quick: Step, bits: &Bits) -> Step {
        if quick.bits > 0 { quick } else { self.long_step((bits.window >> 48) as u32) }
    }

    #[cold]
    fn long_step(&self, code: u32) -> Step {
        let found = self.long.get(self.long.partition_point(|&(end, _)| end <= code));
        found.map_or(Step { bits: 16, size: 0, advance: BROKEN as u8 }, |&(_, step)| step)
    }

    /// All the symbols whose codes lie within these bits.
    fn stride(&self, index: usize) -> Step {
        let mut all = self.singles[index];
        while all.bits > 0 && u32::from(all.bits) < QUICK_BITS && usize::from(all.advance) <= STRIDE_REACH {
            let next = self.singles[(index << all.bits) % QUICK];
            if next.bits == 0 || u32::from(all.bits + next.bits - next.size) > QUICK_BITS {
                break;
            }
            all = Step { bits: all.bits + next.bits, size: next.size, advance: all.advance + next.advance };
        }
        all
    }
}
