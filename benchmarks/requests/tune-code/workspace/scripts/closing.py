print("Lock every dock")
