import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";

import type { Outcome, Step as StepPart, Steps } from "../protocol.ts";
import { ActionButton } from "./actions.tsx";
import { Icon } from "./icon.tsx";
import { useLab, usePart } from "./lab_context.ts";
import { Note, Notes } from "./note.tsx";
import { Blocks } from "./prose.tsx";

const icons = { waiting: "ring", failed: "cross", passed: "tick" } as const;
const stepWords = { waiting: "not judged yet", failed: "fails", passed: "passes" };
const choiceWords = { waiting: undefined, failed: "wrong", passed: "right" };

function Mark({ outcome, label }: { outcome: Outcome; label: string | undefined }) {
  return (
    <span class={`mark ${outcome}`}>
      <Icon name={icons[outcome]} label={label} />
    </span>
  );
}

function Step({ step, index }: { step: StepPart; index: number }) {
  const { send } = useLab();
  const notes = useRef<HTMLDivElement>(null);
  const asked = useRef(false);
  useLayoutEffect(() => {
    if (!asked.current) return;
    asked.current = false;
    // The last hint takes its button away, and with it the focus.
    if (!step.hint) notes.current?.focus({ preventScroll: true });
    notes.current?.parentElement?.lastElementChild?.scrollIntoView({ block: "nearest" });
    notes.current?.lastElementChild?.scrollIntoView({ block: "nearest" });
  }, [step.hint?.label]);
  return (
    <li class={step.open ? "step open" : "step"} data-outcome={step.outcome}>
      <h3>
        <button
          type="button"
          class="step-title"
          aria-expanded={step.open}
          onClick={() => send({ type: "openStep", step: step.open ? null : index })}
        >
          <span class={`disc ${step.outcome}`}>{index + 1}</span>
          <span class="grows">{step.title}</span>
          <Mark outcome={step.outcome} label={stepWords[step.outcome]} />
        </button>
      </h3>
      {step.open && (
        <div class="step-body">
          {step.failure && <Note note={step.failure} />}
          <Blocks blocks={step.text} />
          {step.criteria.length > 0 && (
            <ul class="criteria">
              {step.criteria.map(({ name, outcome }) => (
                <li class={outcome === "waiting" ? "muted" : undefined}>
                  <Mark outcome={outcome} label={stepWords[outcome]} />
                  {name}
                </li>
              ))}
            </ul>
          )}
          <div ref={notes} class="step-notes" aria-live="polite" tabIndex={-1}>
            <Notes notes={step.notes} />
          </div>
          {step.hint && (
            <div class="buttons" onClick={() => (asked.current = true)}>
              <ActionButton action={step.hint} />
            </div>
          )}
        </div>
      )}
    </li>
  );
}

function Question({ question }: { question: NonNullable<Steps["question"]> }) {
  const { send } = useLab();
  const isAnswered = question.chosen !== null;
  return (
    <div class="question">
      <h3>{question.title}</h3>
      <Blocks blocks={question.text} />
      {question.choices.map(({ text, outcome }, choice) => (
        <button
          type="button"
          class="choice"
          aria-disabled={isAnswered}
          aria-pressed={isAnswered ? question.chosen === choice : undefined}
          onClick={() => isAnswered || send({ type: "answer", choice })}
        >
          <Mark outcome={outcome} label={choiceWords[outcome]} />
          <Blocks blocks={text} />
        </button>
      ))}
      <div aria-live="polite">{question.explanation && <Note note={question.explanation} />}</div>
    </div>
  );
}

/** A lesson's steps. Its children stand above them. */
export function StepsPanel({ children }: { children?: ComponentChildren }) {
  const steps = usePart("steps");
  const list = useRef<HTMLDivElement>(null);
  const open = steps?.steps.findIndex((step) => step.open);
  useEffect(() => {
    // Only the panel scrolls. `scrollIntoView` would also move the page away from the code.
    const step = list.current?.querySelector<HTMLElement>(".open");
    if (!list.current || !step) return;
    const least = Math.min(step.offsetTop + step.offsetHeight - list.current.clientHeight, step.offsetTop);
    list.current.scrollTop = Math.min(Math.max(list.current.scrollTop, least), step.offsetTop);
  }, [open]);
  if (!steps) return null;
  return (
    <section class="panel steps-panel" aria-label="Steps">
      <h2 class="unseen">Steps</h2>
      {children}
      <div ref={list} class="scrolls">
        <Notes notes={steps.before} />
        <ol class={steps.stale ? "steps stale" : "steps"}>
          {steps.steps.map((step, index) => (
            <Step step={step} index={index} />
          ))}
        </ol>
        <Notes notes={steps.after} />
        {steps.question && <Question question={steps.question} />}
      </div>
    </section>
  );
}
