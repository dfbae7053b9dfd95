import { type ComponentChildren, createContext, createElement } from "preact";
import { useContext } from "preact/hooks";

import type { Block, Link, Span, Token } from "../protocol.ts";
import { useLab } from "./lab_context.ts";
import { Term } from "./term.tsx";

type BlockOf<Kind> = Extract<Block, { kind: Kind }>;

/** What a chapter adds to plain prose. */
export interface ProseExtras {
  definitions: Partial<Record<string, Block[]>>;
  figure: (block: BlockOf<"figure">) => ComponentChildren;
}

const noExtras: ProseExtras = { definitions: {}, figure: () => null };
export const ProseContext = createContext(noExtras);

function Linked({ link, children }: { link: Link; children: ComponentChildren }) {
  const lab = useLab();
  const { definitions } = useContext(ProseContext);
  if (link.kind === "web") {
    return (
      <a href={link.target} target="_blank" rel="noreferrer">
        {children}
      </a>
    );
  }
  const follow = () => lab.send({ type: "followLink", link });
  if (link.kind === "glossary" && Object.hasOwn(definitions, link.anchor)) {
    const definition = (
      <ProseContext.Provider value={noExtras}>
        <Blocks blocks={definitions[link.anchor] ?? []} />
      </ProseContext.Provider>
    );
    return (
      <Term definition={definition} onLookUp={follow}>
        {children}
      </Term>
    );
  }
  const onClick = (event: Event) => {
    event.preventDefault();
    follow();
  };
  return (
    <a href={`#${link.anchor}`} onClick={onClick}>
      {children}
    </a>
  );
}

function styled(span: Span): ComponentChildren {
  let content: ComponentChildren = span.text;
  if (span.code) content = <code>{content}</code>;
  if (span.strong) content = <strong>{content}</strong>;
  if (span.emphasized) content = <em>{content}</em>;
  return span.link ? <Linked link={span.link}>{content}</Linked> : content;
}

export function Spans({ spans }: { spans: Span[] }) {
  return <>{spans.map(styled)}</>;
}

export function Listing({ tokens }: { tokens: Token[] }) {
  return (
    <pre class="listing">
      <code>
        {tokens.map(([kind, text]) => (kind === "plain" ? text : <span class={kind}>{text}</span>))}
      </code>
    </pre>
  );
}

function Table({ block: { columns, rows } }: { block: BlockOf<"table"> }) {
  const cells = (row: Span[][], tag: "th" | "td") =>
    row.map((cell, column) =>
      createElement(cell.length > 0 ? tag : "td", { class: columns[column] }, <Spans spans={cell} />),
    );
  return (
    <table>
      <thead>
        <tr>{cells(rows[0] ?? [], "th")}</tr>
      </thead>
      <tbody>
        {rows.slice(1).map((row) => (
          <tr>{cells(row, "td")}</tr>
        ))}
      </tbody>
    </table>
  );
}

function laidOut(block: Block, extras: ProseExtras): ComponentChildren {
  switch (block.kind) {
    case "heading": {
      const tag = `h${Math.min(Math.max(block.level, 2), 6)}`;
      return createElement(tag, { "data-anchor": block.anchor, tabIndex: -1 }, <Spans spans={block.text} />);
    }
    case "paragraph":
      return (
        <p>
          <Spans spans={block.text} />
        </p>
      );
    case "code":
      return <Listing tokens={block.tokens} />;
    case "list": {
      const items = block.items.map((item) => <li>{item.map((inner) => laidOut(inner, extras))}</li>);
      return block.start === null ? <ul>{items}</ul> : <ol start={block.start}>{items}</ol>;
    }
    case "quote":
      return <blockquote>{block.blocks.map((inner) => laidOut(inner, extras))}</blockquote>;
    case "table":
      return <Table block={block} />;
    case "figure":
      return extras.figure(block);
    case "rule":
      return <hr />;
  }
}

export function Blocks({ blocks, tone = "plain" }: { blocks: Block[]; tone?: string }) {
  const extras = useContext(ProseContext);
  return blocks.length > 0 ? (
    <div class={`prose ${tone}`}>{blocks.map((one) => laidOut(one, extras))}</div>
  ) : null;
}
