// An uncompressed ZIP file as a list of parts. The files stay on disk until the browser sends them.

const UTF8_NAMES = 0x800;
const CRC_TABLE = Int32Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit++) value = (value >>> 1) ^ (value & 1 ? 0xedb88320 : 0);
  return value;
});

/** Larger archives need ZIP64. */
export const fitsInZip = (files) =>
  files.length < 0xffff && files.reduce((size, file) => size + file.size + 2000, 0) < 0xffffffff;

async function crcOf(file) {
  const reader = file.stream().getReader();
  let crc = -1;
  for (let block; (block = (await reader.read()).value); ) {
    for (let at = 0; at < block.length; at++) crc = (crc >>> 8) ^ CRC_TABLE[(crc ^ block[at]) & 0xff];
  }
  return ~crc >>> 0;
}

// Every field of a ZIP header is made of little-endian 16-bit words.
const long = (value) => [value & 0xffff, value >>> 16];
const bytes = (words) => Uint8Array.from(words.flatMap((word) => [word & 0xff, word >>> 8]));

export async function zipOf(files) {
  const entries = [];
  const directory = [];
  let offset = 0;
  let directorySize = 0;
  for (const file of files) {
    const name = new TextEncoder().encode(file.webkitRelativePath);
    const crc = await crcOf(file);
    // Version, flags, method, time, date (1 January 1980), checksum, both sizes, and the lengths of name and extras.
    const facts = [20, UTF8_NAMES, 0, 0, 0x21, ...long(crc), ...long(file.size), ...long(file.size), name.length, 0];
    entries.push(bytes([...long(0x04034b50), ...facts]), name, file);
    directory.push(bytes([...long(0x02014b50), 20, ...facts, 0, 0, 0, ...long(0), ...long(offset)]), name);
    offset += 30 + name.length + file.size;
    directorySize += 46 + name.length;
  }
  const end = [...long(0x06054b50), 0, 0, files.length, files.length, ...long(directorySize), ...long(offset), 0];
  return [...entries, ...directory, bytes(end)];
}
