import type { NextRequest } from "next/server";
import NextAuth from "next-auth";
import { config } from "@/lib/server/config";
import { authOptions } from "./options";

async function handle(request: NextRequest, context: { params: Promise<{ nextauth: string[] }> }): Promise<Response> {
  // next-auth takes its own address from nowhere else.
  process.env.NEXTAUTH_URL = config().publicUrl;
  return await NextAuth(request, context, authOptions());
}

export { handle as GET, handle as POST };
