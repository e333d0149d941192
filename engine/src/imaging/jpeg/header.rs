//! The markers of a sequential JPEG (ITU-T T.81, annex B). `None` means a file of any other kind.

/// Tables are as the file has them: quantisers in zigzag order, and 16 counts before the symbols.
#[derive(Default)]
pub struct Header<'a> {
    pub width: usize,
    pub height: usize,
    /// Luma comes first, and is not subsampled.
    pub components: Vec<Component>,
    pub quantisers: [&'a [u8]; 4],
    /// By class, DC then AC, and by number.
    pub codes: [[&'a [u8]; 4]; 2],
    /// Units between restart markers; 0 for none.
    pub restart_interval: usize,
    pub exif: Option<&'a [u8]>,
    /// From the start of the one scan to the end of the file.
    pub scan: &'a [u8],
}

#[derive(Clone, Copy)]
pub struct Component {
    id: u8,
    /// Blocks in one unit.
    pub across: usize,
    pub down: usize,
    pub quantiser: usize,
    pub codes: [usize; 2],
}

impl<'a> Header<'a> {
    pub fn read(file: &'a [u8]) -> Option<Self> {
        let mut header = Self::default();
        let mut rest = file.strip_prefix(b"\xff\xd8")?;
        loop {
            let (&[0xff, marker, high, low], after) = rest.split_first_chunk()? else { return None };
            let (segment, after) =
                after.split_at_checked(usize::from(u16::from_be_bytes([high, low])).checked_sub(2)?)?;
            rest = after;
            match marker {
                0xc0 if header.components.is_empty() => header.read_frame(segment)?,
                0xc4 => header.read_codes(segment)?,
                0xdb => header.read_quantisers(segment)?,
                0xdd => header.restart_interval = u16::from_be_bytes(segment.try_into().ok()?).into(),
                0xe1 => header.exif = header.exif.or(segment.strip_prefix(b"Exif\0\0")),
                // Adobe's marker can say that the components are red, green and blue.
                0xee if segment.get(11) != Some(&1) => return None,
                0xe0..=0xef | 0xfe => {}
                0xda => return header.read_scan(segment).map(|()| Self { scan: rest, ..header }),
                _ => return None,
            }
        }
    }

    fn read_frame(&mut self, segment: &[u8]) -> Option<()> {
        let (&[8, h1, h0, w1, w0, count @ (1 | 3)], rest) = segment.split_first_chunk()? else { return None };
        [self.width, self.height] = [[w1, w0], [h1, h0]].map(|bytes| u16::from_be_bytes(bytes).into());
        for &[id, sampling, quantiser] in rest.as_chunks().0 {
            // A scan of one component has one block in each unit, whatever its sampling.
            let [across, down] = if count == 1 { [1, 1] } else { [sampling >> 4, sampling & 15].map(usize::from) };
            self.components.push(Component { id, across, down, quantiser: quantiser.into(), codes: [0; 2] });
        }
        let luma = self.components.first().filter(|luma| luma.id != b'R' && luma.across.max(luma.down) <= 2)?;
        let is_within_luma =
            |other: &Component| (1..=luma.across).contains(&other.across) && (1..=luma.down).contains(&other.down);
        (self.components.len() == usize::from(count) && self.components.iter().all(is_within_luma)).then_some(())
    }

    fn read_codes(&mut self, mut segment: &'a [u8]) -> Option<()> {
        while let Some((&place, rest)) = segment.split_first() {
            let symbols: usize = rest.get(..16)?.iter().map(|&count| usize::from(count)).sum();
            (*self.codes.get_mut(usize::from(place >> 4))?.get_mut(usize::from(place & 15))?, segment) =
                rest.split_at_checked(16 + symbols)?;
        }
        Some(())
    }

    fn read_quantisers(&mut self, mut segment: &'a [u8]) -> Option<()> {
        while let Some((&place, rest)) = segment.split_first() {
            (*self.quantisers.get_mut(usize::from(place))?, segment) = rest.split_at_checked(64)?;
        }
        Some(())
    }

    fn read_scan(&mut self, segment: &[u8]) -> Option<()> {
        let selectors = segment.strip_suffix(&[0, 63, 0])?.strip_prefix(&[self.components.len() as u8])?;
        for (place, component) in self.components.iter_mut().enumerate() {
            let &[_, tables] = selectors.as_chunks().0.get(place).filter(|[id, _]| *id == component.id)?;
            component.codes = [tables >> 4, tables & 15].map(usize::from);
        }
        (!self.components.is_empty()).then_some(())
    }
}
