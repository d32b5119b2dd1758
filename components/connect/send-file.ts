import { here } from "@/components/ui/navigation";
import type { ImportReport } from "@/lib/domain/import-report";
import { withQuery } from "@/lib/links";
import type { ErrorReply } from "@/sdk/src/contract";

export type Sent = { report: ImportReport } | { error: string };

const CUT_OFF = "The upload was cut off. What arrived is kept, and uploading the file again adds only the rest.";

/** `fetch` cannot tell how much it has sent. The server reads no faster than it stores, so that is the import's progress too. */
export function sendFile(file: File, onProgress: (share: number) => void): Promise<Sent> {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open("POST", here(withQuery("/connect/upload", { name: file.name })));
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onloadend = () => {
      const reply: ImportReport | ErrorReply | null = request.response;
      if (!reply) resolve({ error: CUT_OFF });
      else resolve("error" in reply ? { error: reply.error.message } : { report: reply });
    };
    request.send(file);
  });
}
