// A scenario with its files, as a zip archive and as a link.

import { strFromU8, strToU8, unzipSync, ZipPassThrough, zipSync } from "fflate";

import { LIMITS, pastLimit } from "../limits";

/** Each entry in the directory of a zip archive starts with this, and has its checksum so many bytes in. */
const [ENTRY_MARK, CHECKSUM_IN_ENTRY] = [0x02014b50, 16];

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
  const [view, listed] = [new DataView(archive.buffer, archive.byteOffset, archive.length), new Map<number, number>()];
  for (let at = 0; at + CHECKSUM_IN_ENTRY + 4 <= archive.length; at++) {
    if (view.getUint32(at, true) !== ENTRY_MARK) continue;
    const checksum = view.getInt32(at + CHECKSUM_IN_ENTRY, true);
    listed.set(checksum, (listed.get(checksum) ?? 0) + 1);
  }
  for (const [name, content] of files) {
    const summed = Object.assign(new ZipPassThrough(name), { ondata: () => undefined });
    summed.push(content, true);
    // An entry vouches for one file only, since a damaged one may point to the content of another.
    const left = listed.get(summed.crc | 0);
    if (!left) throw new Error(`${name} is damaged: it differs from its checksum.`);
    listed.set(summed.crc | 0, left - 1);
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
