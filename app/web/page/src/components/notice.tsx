import { IconButton } from "./icon.tsx";
import { useLab, useStore } from "./lab_context.ts";

/** The session's notice, and the reason why a command failed. */
export function Notice() {
  const lab = useLab();
  const problem = useStore(lab, () => lab.problem);
  const notice = useStore(lab, () => lab.parts.status?.notice);
  const dismiss = () => (problem ? lab.setProblem("") : lab.send({ type: "dismiss" }));
  return (
    <div role="alert">
      {(problem || notice) && (
        <div class="notice">
          <p class="grows">{problem || notice}</p>
          <IconButton icon="cross" label="Dismiss" onClick={dismiss} />
        </div>
      )}
    </div>
  );
}
