import { cpp } from "@codemirror/lang-cpp";
import { HighlightStyle, syntaxHighlighting, syntaxTree } from "@codemirror/language";
import { type Extension, Prec } from "@codemirror/state";
import { Decoration, MatchDecorator, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import { tags } from "@lezer/highlight";

// The classes are those of the chapters' listings.
const style = HighlightStyle.define([
  { tag: [tags.keyword, tags.standard(tags.typeName), tags.bool, tags.null], class: "keyword" },
  { tag: tags.number, class: "number" },
  { tag: [tags.string, tags.character, tags.escape], class: "string" },
  { tag: tags.comment, class: "comment" },
  { tag: tags.processingInstruction, class: "directive" },
]);

const cudaMark = Decoration.mark({ class: "cuda" });

/** The grammar is C++'s, and takes CUDA's own words for ordinary names. */
const cudaWords = new MatchDecorator({
  regexp: /\b(?:__\w+|cuda[A-Z]\w*|atomic[A-Z]\w*|threadIdx|blockIdx|blockDim|gridDim|warpSize|dim3)\b/g,
  decoration: (_match, view, at) =>
    /Comment|String/.test(syntaxTree(view.state).resolveInner(at, 1).name) ? null : cudaMark,
});

const cudaHighlighting = ViewPlugin.define(
  (view) => ({
    marks: cudaWords.createDeco(view),
    update(update: ViewUpdate) {
      if (update.docChanged || update.viewportChanged) this.marks = cudaWords.createDeco(update.view);
    },
  }),
  { decorations: (plugin) => plugin.marks },
);

export const cudaSyntax: Extension = [cpp(), syntaxHighlighting(style), Prec.highest(cudaHighlighting)];
