// A scenario with its files, as a zip archive and as a link.

import { strFromU8, strToU8, unzipSync, ZipPassThrough, zipSync } from "fflate";

import { LIMITS, pastLimit } from "../limits";

/** Each entry in the directory of a zip archive starts with the mark, and has its parts so many bytes in. */
const ENTRY = { mark: 0x02014b50, flags: 8, checksum: 16, nameLength: 28, name: 46 };
const NAME_IS_UTF8 = 1 << 11;

export type Files = Record<string, Uint8Array>;

export interface Work {
  name: string;
  text: string;
  files: Files;
}

export function checkSize(bytes: number): void {
  if (bytes > LIMITS.bytes) throw pastLimit("The number of bytes in these files", LIMITS.bytes);
}

/** The scenario comes first. The same work always gives the same bytes. */
export function zip({ name, text, files }: Work): Uint8Array {
  return zipSync({ [`${name}.toml`]: strToU8(text), ...files }, { level: 9, mtime: "2000-01-01T00:00" });
}

/** fflate compares no checksums, so this looks for those of the `files` in the `archive` that they came from. */
function checkIntact(files: [string, Uint8Array][], archive: Uint8Array): void {
  const [view, listed] = [new DataView(archive.buffer, archive.byteOffset, archive.length), new Map<string, number>()];
  for (let at = 0; at + ENTRY.name <= archive.length; at++) {
    if (view.getUint32(at, true) !== ENTRY.mark) continue;
    const end = at + ENTRY.name + view.getUint16(at + ENTRY.nameLength, true);
    const isLatin = !(view.getUint16(at + ENTRY.flags, true) & NAME_IS_UTF8);
    listed.set(strFromU8(archive.subarray(at + ENTRY.name, end), isLatin), view.getInt32(at + ENTRY.checksum, true));
    at = end - 1;
  }
  for (const [name, content] of files) {
    const summed = Object.assign(new ZipPassThrough(name), { ondata: () => undefined });
    summed.push(content, true);
    if (listed.get(name) !== (summed.crc | 0)) throw new Error(`${name} is damaged: it differs from its checksum.`);
  }
}

export function unzip(archive: Uint8Array): Work {
  let bytes = 0;
  const entries = Object.entries(
    unzipSync(archive, {
      filter: (file) => {
        checkSize((bytes += Math.max(file.originalSize, file.size)));
        return !file.name.endsWith("/") && !file.name.startsWith("__MACOSX/");
      },
    }),
  );
  checkIntact(entries, archive);
  const [path, content] = entries.find(([path]) => /\.toml$/i.test(path)) ?? [];
  if (!path || !content) throw new Error("There is no scenario, as a .toml file, in this archive.");
  const folder = path.slice(0, path.lastIndexOf("/") + 1);
  const beside = entries.filter(([other]) => other !== path && other.startsWith(folder));
  const files = Object.fromEntries(beside.map(([other, content]) => [other.slice(folder.length), content]));
  return workOf(path.slice(folder.length), content, files);
}

export function workOf(fileName: string, content: Uint8Array, files: Files): Work {
  if (content.length > LIMITS.text) throw pastLimit("The length of this scenario", LIMITS.text);
  return { name: fileName.replace(/\.toml$/i, ""), text: new TextDecoder().decode(content), files };
}

/** The part of a link after its `#`. */
export function toFragment(work: Work): string {
  const letters = btoa(strFromU8(zip(work), true))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");
  if (letters.length > LIMITS.link) {
    throw new Error("The files are too large for a link, which holds a million characters. Use Download instead.");
  }
  return `zip=${letters}`;
}

export function fromLetters(letters: string): Work {
  if (letters.length > LIMITS.link) throw pastLimit("The length of this link", LIMITS.link);
  try {
    return unzip(strToU8(atob(letters.replaceAll("-", "+").replaceAll("_", "/")), true));
  } catch (cause) {
    // The errors of atob and of fflate have a code, and ours have none.
    if (!(cause instanceof Error && "code" in cause)) throw cause;
    throw new Error("This link is damaged. Perhaps its end was cut off.", { cause });
  }
}
