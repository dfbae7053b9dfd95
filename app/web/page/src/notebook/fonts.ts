import type { Kernel } from "./kernel.ts";

const faces = [
  { family: "Inter", weight: "400", file: "Inter-Regular.ttf" },
  { family: "Inter", weight: "600", file: "Inter-SemiBold.ttf" },
  { family: "Source Code Pro", weight: "400", file: "SourceCodePro-Regular.ttf" },
];

/** Fetches the fonts that the pictures are laid out for, unless another cell has done so. */
export async function addFonts(kernel: Kernel): Promise<void> {
  const isKnown = (family: string, weight: string) =>
    [...document.fonts].some((face) => face.family.replaceAll('"', "") === family && face.weight === weight);
  await Promise.allSettled(
    faces.map(async ({ family, weight, file }) => {
      if (isKnown(family, weight)) return;
      const { bytes } = await kernel.call(`fonts/${file}`, null);
      if (bytes && !isKnown(family, weight))
        document.fonts.add(await new FontFace(family, bytes, { weight }).load());
    }),
  );
}
